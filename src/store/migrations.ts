/**
 * Append only: a released migration never changes. Times are milliseconds since 1970.
 * `scrub.ts` rebuilds most tables each night, so an index may go by its name plus `_b`: to drop one, drop both.
 */
export const MIGRATIONS: readonly { name: string; sql: string }[] = [
  {
    name: '001-traces',
    sql: `
      CREATE TABLE runs (
        id TEXT PRIMARY KEY, at INTEGER NOT NULL, source TEXT NOT NULL,
        privacy TEXT NOT NULL, audiences TEXT NOT NULL, build TEXT NOT NULL,
        outcome TEXT NOT NULL, stop TEXT NOT NULL, calls INTEGER NOT NULL,
        tokens_in INTEGER NOT NULL, tokens_out INTEGER NOT NULL, cost REAL NOT NULL, duration_ms REAL NOT NULL
      );
      CREATE INDEX runs_in_use ON runs (at, source, outcome, privacy, duration_ms, cost) WHERE source <> 'eval';
      CREATE TABLE spans (
        run_id TEXT NOT NULL, step INTEGER NOT NULL, tool TEXT NOT NULL, attempt INTEGER NOT NULL,
        outcome TEXT NOT NULL, tokens_in INTEGER NOT NULL, tokens_out INTEGER NOT NULL, cost REAL NOT NULL,
        started_ms REAL NOT NULL, duration_ms REAL NOT NULL,
        PRIMARY KEY (run_id, step)
      ) WITHOUT ROWID;
      CREATE TABLE run_questions (run_id TEXT PRIMARY KEY, question TEXT NOT NULL, topic TEXT) WITHOUT ROWID;
      CREATE INDEX run_gaps ON run_questions (run_id, topic) WHERE topic IS NOT NULL;
      CREATE TABLE run_texts (run_id TEXT PRIMARY KEY, content TEXT NOT NULL);
      CREATE TABLE spending (day TEXT PRIMARY KEY, usd REAL NOT NULL);
      CREATE TABLE glossary (line TEXT PRIMARY KEY);`,
  },
  {
    name: '002-conversations',
    sql: `
      CREATE TABLE turns (
        run_id TEXT PRIMARY KEY, at INTEGER NOT NULL, asker TEXT, channel TEXT NOT NULL, thread TEXT,
        question_ts TEXT NOT NULL, answer_ts TEXT,
        UNIQUE (channel, question_ts)
      );
      CREATE INDEX turns_by_thread ON turns (channel, thread, at);
      CREATE INDEX turns_by_answer ON turns (channel, answer_ts);
      CREATE INDEX turns_by_asker ON turns (asker, at);
      CREATE TABLE run_history (run_id TEXT NOT NULL, earlier_run TEXT NOT NULL, PRIMARY KEY (earlier_run, run_id)) WITHOUT ROWID;
      CREATE INDEX run_history_by_run ON run_history (run_id);
      CREATE TABLE profiles (person TEXT PRIMARY KEY, country TEXT, worker_type TEXT);`,
  },
  {
    name: '003-evals',
    sql: `
      CREATE TABLE eval_runs (
        id TEXT PRIMARY KEY, agent TEXT NOT NULL, label TEXT NOT NULL, plan TEXT NOT NULL,
        started_at INTEGER NOT NULL, finished_at INTEGER, pass_rate REAL, verdict TEXT,
        settings TEXT NOT NULL, comparison TEXT
      );
      CREATE TABLE eval_cases (
        eval_id TEXT NOT NULL, case_id TEXT NOT NULL, content TEXT NOT NULL, PRIMARY KEY (eval_id, case_id)
      );
      CREATE TABLE trials (
        eval_id TEXT NOT NULL, case_id TEXT NOT NULL, number INTEGER NOT NULL, run_id TEXT, content TEXT NOT NULL,
        PRIMARY KEY (eval_id, case_id, number)
      );
      CREATE INDEX trials_by_run ON trials (run_id);
      CREATE TABLE baselines (
        id INTEGER PRIMARY KEY, agent TEXT NOT NULL, eval_id TEXT NOT NULL, set_by TEXT NOT NULL, set_at INTEGER NOT NULL
      );
      CREATE TABLE cases (
        id TEXT PRIMARY KEY, content TEXT NOT NULL, version INTEGER NOT NULL, retired INTEGER NOT NULL,
        audiences TEXT NOT NULL, origin TEXT NOT NULL, created_at INTEGER NOT NULL
      );
      CREATE TABLE case_sources (case_hash TEXT PRIMARY KEY, sources TEXT NOT NULL);
      CREATE TABLE first_passes (
        case_id TEXT NOT NULL, case_hash TEXT NOT NULL, agent TEXT NOT NULL, eval_id TEXT NOT NULL, at INTEGER NOT NULL,
        PRIMARY KEY (case_id, case_hash, agent)
      );
      CREATE TABLE labels (run_id TEXT PRIMARY KEY, audiences TEXT NOT NULL, content TEXT NOT NULL);`,
  },
  {
    name: '004-feedback',
    sql: `
      CREATE TABLE signals (
        run_id TEXT NOT NULL, person TEXT NOT NULL, message TEXT NOT NULL, kind TEXT NOT NULL,
        reason TEXT, text TEXT, shared INTEGER NOT NULL, readable INTEGER NOT NULL, at INTEGER NOT NULL,
        PRIMARY KEY (run_id, person, message)
      );
      CREATE INDEX signals_by_person ON signals (person, at);
      CREATE INDEX signals_by_message ON signals (message) WHERE message <> '';
      CREATE INDEX signals_by_time ON signals (at, kind);
      CREATE TABLE candidates (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, status TEXT NOT NULL, verdict TEXT,
        question_key TEXT, audiences TEXT NOT NULL, flags INTEGER NOT NULL DEFAULT 0, opened_by TEXT,
        draft TEXT, case_id TEXT, mends TEXT, opened_at INTEGER NOT NULL, closed_at INTEGER, fixed_at INTEGER
      );
      CREATE INDEX candidates_by_question ON candidates (question_key);
      CREATE INDEX candidates_by_status ON candidates (status);
      CREATE INDEX candidates_by_opener ON candidates (opened_by, opened_at);
      CREATE TABLE candidate_runs (run_id TEXT NOT NULL, candidate_id INTEGER NOT NULL, PRIMARY KEY (run_id, candidate_id));
      CREATE INDEX candidate_runs_by_candidate ON candidate_runs (candidate_id);
      CREATE TABLE reviews (
        candidate_id INTEGER NOT NULL, reviewer TEXT NOT NULL, first_verdict TEXT NOT NULL, verdict TEXT NOT NULL,
        at INTEGER NOT NULL, PRIMARY KEY (candidate_id, reviewer)
      );
      CREATE TABLE audit (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL, subject TEXT NOT NULL);`,
  },
  {
    name: '005-slack',
    sql: `
      CREATE TABLE inbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, lane TEXT NOT NULL, person TEXT,
        job TEXT, received_at INTEGER NOT NULL
      );
      CREATE INDEX inbox_waiting ON inbox (lane) WHERE job IS NOT NULL;
      CREATE INDEX inbox_by_person ON inbox (person) WHERE job IS NOT NULL;
      CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, channel TEXT NOT NULL, run_id TEXT,
        post TEXT, maybe_sent INTEGER NOT NULL DEFAULT 0, ts TEXT, queued_at INTEGER NOT NULL
      );
      CREATE INDEX outbox_waiting ON outbox (channel) WHERE post IS NOT NULL;
      CREATE INDEX outbox_by_message ON outbox (channel, ts) WHERE run_id IS NOT NULL;
      CREATE TABLE report_slots (slot TEXT PRIMARY KEY, closed_at INTEGER NOT NULL);`,
  },
  {
    name: '006-readings',
    sql: `
      ALTER TABLE spans ADD COLUMN kind TEXT NOT NULL DEFAULT 'tool';
      ALTER TABLE spans ADD COLUMN model TEXT;
      UPDATE spans SET kind = 'check' WHERE tool LIKE 'check.%';
      UPDATE spans SET kind = 'reading', model = 'unknown' WHERE tool = 'model.expand';
      UPDATE spans SET kind = 'turn', model = coalesce((SELECT build ->> 'model' FROM runs WHERE id = run_id), 'unknown')
        WHERE tool LIKE 'model%' AND tool <> 'model.expand';

      ALTER TABLE turns ADD COLUMN replaced_by TEXT;
      CREATE INDEX turns_replaced ON turns (replaced_by) WHERE replaced_by IS NOT NULL;
      CREATE TABLE welcomes (person TEXT PRIMARY KEY) WITHOUT ROWID;

      ALTER TABLE audit RENAME COLUMN action TO type;
      ALTER TABLE audit ADD COLUMN verdict TEXT;
      UPDATE audit SET verdict = trim(substr(type, instr(type, '"')), '"'),
        type = iif(type LIKE 'gave%', 'verdict_given', 'settled') WHERE instr(type, '"');
      UPDATE audit SET type = CASE type
        WHEN 'wrote the case' THEN 'case_written' WHEN 'added the case' THEN 'case_added'
        WHEN 'mended the case' THEN 'case_mended' WHEN 'edited the case' THEN 'case_edited'
        WHEN 'retired the case' THEN 'case_retired' WHEN 'restored the case' THEN 'case_restored'
        WHEN 'erased the wording of' THEN 'case_erased' WHEN 'added a word to' THEN 'word_added'
        WHEN 'removed a word from' THEN 'word_removed' WHEN 'set the baseline to run' THEN 'baseline_set'
        ELSE type END;`,
  },
  {
    name: '007-upkeep',
    sql: `
      CREATE TABLE known_documents (
        id TEXT NOT NULL, path TEXT NOT NULL, content TEXT NOT NULL, title TEXT NOT NULL, audience TEXT,
        sketch TEXT NOT NULL, UNIQUE (id, path)
      );
      CREATE TABLE served_folder (only INTEGER PRIMARY KEY, path TEXT NOT NULL);
      CREATE INDEX known_restrictions ON known_documents (id) WHERE audience IS NOT NULL;

      ALTER TABLE run_questions ADD COLUMN documents TEXT NOT NULL DEFAULT '[]';
      UPDATE run_questions SET documents = (
        SELECT json_group_array(DISTINCT part.value) FROM run_texts, json_tree(content) AS part
        WHERE run_texts.run_id = run_questions.run_id AND part.key = 'doc');
      CREATE INDEX runs_shared ON runs (id) WHERE privacy = 'shared';
      ALTER TABLE labels ADD COLUMN documents TEXT NOT NULL DEFAULT '[]';
      UPDATE labels SET documents = coalesce((SELECT documents FROM run_questions WHERE run_id = labels.run_id), '[]');

      ALTER TABLE run_texts RENAME TO unpadded_texts;
      CREATE TABLE run_texts (run_id TEXT PRIMARY KEY, padding BLOB NOT NULL, content TEXT NOT NULL);
      INSERT INTO run_texts (run_id, padding, content)
        SELECT run_id, zeroblob(489 + (4092 - octet_length(content) % 4092) % 4092), content FROM unpadded_texts;
      DROP TABLE unpadded_texts;

      CREATE TABLE permalinks (channel TEXT NOT NULL, ts TEXT NOT NULL, run_id TEXT NOT NULL, PRIMARY KEY (channel, ts)) WITHOUT ROWID;
      INSERT OR IGNORE INTO permalinks (channel, ts, run_id)
        SELECT channel, question_ts, run_id FROM turns WHERE asker IS NULL AND channel NOT LIKE 'D%' UNION ALL
        SELECT channel, answer_ts, run_id FROM turns WHERE asker IS NULL AND channel NOT LIKE 'D%' AND answer_ts IS NOT NULL;
      DELETE FROM outbox WHERE post IS NULL AND run_id IN (SELECT run_id FROM turns WHERE asker IS NULL);
      DELETE FROM turns WHERE asker IS NULL;
      UPDATE outbox SET channel = '' WHERE post IS NULL AND run_id IS NULL;
      CREATE INDEX outbox_by_run ON outbox (run_id) WHERE run_id IS NOT NULL;

      ALTER TABLE inbox ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
      DELETE FROM inbox WHERE job IS NULL AND key LIKE 'D%';
      UPDATE inbox SET lane = '' WHERE job IS NULL;`,
  },
  {
    name: '008-mending',
    sql: `
      CREATE TABLE approved_answers (id TEXT PRIMARY KEY, content TEXT NOT NULL);
      CREATE TABLE cited_rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, doc TEXT NOT NULL, rule TEXT NOT NULL,
        passage TEXT NOT NULL
      );
      CREATE INDEX cited_rules_by_document ON cited_rules (doc);
      CREATE TABLE told (
        rule_id INTEGER NOT NULL, run_id TEXT NOT NULL, country TEXT, worker_type TEXT, PRIMARY KEY (rule_id, run_id)
      ) WITHOUT ROWID;
      CREATE INDEX told_by_run ON told (run_id);
      CREATE TABLE told_backlog (run_id TEXT PRIMARY KEY) WITHOUT ROWID;
      INSERT INTO told_backlog (run_id) SELECT run_id FROM turns WHERE replaced_by IS NULL;
      CREATE TABLE doubts (run_id TEXT PRIMARY KEY, rules TEXT NOT NULL, is_settled INTEGER NOT NULL);
      CREATE TABLE recalls (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, content TEXT NOT NULL, people INTEGER NOT NULL,
        opened_at INTEGER NOT NULL
      );
      CREATE TABLE requests (
        id INTEGER PRIMARY KEY AUTOINCREMENT, run_id TEXT NOT NULL, asker TEXT NOT NULL, dm_thread TEXT,
        language TEXT NOT NULL, owner TEXT NOT NULL, sent_to TEXT NOT NULL, status TEXT NOT NULL, claimed_by TEXT,
        changed_at INTEGER NOT NULL, reminded INTEGER NOT NULL DEFAULT 0
      );
      CREATE INDEX requests_by_asker ON requests (asker);
      CREATE INDEX requests_by_run ON requests (run_id);
      CREATE TABLE request_messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, request_id INTEGER NOT NULL, from_asker INTEGER NOT NULL, text TEXT NOT NULL
      );
      CREATE INDEX request_messages_by_request ON request_messages (request_id);
      ALTER TABLE candidates ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
      ALTER TABLE candidates ADD COLUMN alone INTEGER NOT NULL DEFAULT 0;
      UPDATE candidates SET mends = case_id, case_id = NULL WHERE closed_at IS NULL AND case_id IS NOT NULL;
      ALTER TABLE candidate_runs ADD COLUMN rules TEXT NOT NULL DEFAULT '[]';
      ALTER TABLE reviews ADD COLUMN approved_revision INTEGER;
      UPDATE reviews SET approved_revision = 0
        WHERE verdict IN ('wrong', 'accept') AND candidate_id IN (SELECT id FROM candidates WHERE draft IS NOT NULL);`,
  },
  {
    name: '009-disagreements',
    sql: 'ALTER TABLE candidates ADD COLUMN disagreement TEXT;',
  },
];
