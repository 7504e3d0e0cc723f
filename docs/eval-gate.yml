# Copy to .github/workflows/ in the repository that holds your policies/, evals/ and package.json.
# On npm 12, `npm ci` needs what setup.md adds: allowScripts in package.json and, for an install from git, .npmrc.
name: policybot eval
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      # Naming the agent makes a missing key an error, instead of a run of the quote agent.
      - run: npx policybot eval --agent loop --markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
