import { startDashboard } from '../../dashboard/server.ts';
import { show, untilTerminated, warn } from '../output/terminal.ts';
import { type CommonOptions, loadPolicies, type Project } from '../project.ts';

export async function dashboard(project: Project, options: CommonOptions & { port?: number }): Promise<void> {
  await loadPolicies(project);
  const { url, stop } = await startDashboard(project, options.port);
  warn('The dashboard is for this machine only. Open this link, which holds its token, and press Ctrl-C to stop.');
  show(options, { url }, () => url);
  await untilTerminated();
  stop();
}
