name: agentspawn
description: Checks that each agent matches its signed evidence. Given an API key, it runs the evals instead.

inputs:
  agent:
    description: The agent's name. Without it, every agent is verified or validated, with one summary.
  api-key:
    description: An Anthropic API key. With it, the action runs `validate` in place of `verify`.
  shard:
    description: The part to validate, such as 2/4. A shard that fails nothing passes.
  shared-key:
    description: A secret that seals results, so that the shards and the job that merges them can read each other's.
  max-cost:
    description: In dollars. No model call starts once this much is spent, by all agents together.
    default: "20"
  allow-run:
    description: Set to true to execute the suite's code, the agent's hooks and MCP servers that have no mock.
    default: "false"
  working-directory:
    description: The folder that holds generated-agents/.
    default: "."

runs:
  using: composite
  steps:
    - name: Fetch the base branch
      if: github.base_ref || github.event.merge_group.base_ref
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ github.base_ref || github.event.merge_group.base_ref }}
      run: |
        fetch=(fetch --quiet --no-tags)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch+=(--depth=1); fi
        git "${fetch[@]}" origin "+refs/heads/${BASE#refs/heads/}:refs/remotes/origin/${BASE#refs/heads/}" ||
          echo "::warning::The base branch could not be fetched. Let actions/checkout keep its credentials."

    - name: Verify
      if: inputs.api-key == '' && inputs.shard == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AGENT: ${{ inputs.agent }}
        BASE: ${{ github.base_ref || github.event.merge_group.base_ref }}
      run: |
        args=(verify --summary "$GITHUB_STEP_SUMMARY")
        if [ -n "$BASE" ]; then args+=(--base "origin/${BASE#refs/heads/}"); fi
        "$GITHUB_ACTION_PATH/bin/agentspawn" "${args[@]}" -- ${AGENT:+"$AGENT"}

    - name: Install Claude Code and its sandbox
      if: inputs.api-key != ''
      shell: bash
      run: |
        command -v claude > /dev/null || npm install --global @anthropic-ai/claude-code@2.1.358
        # Only on a machine that is thrown away. Ubuntu's AppArmor rule keeps bubblewrap from making namespaces.
        if [ "$RUNNER_ENVIRONMENT $RUNNER_OS" = "github-hosted Linux" ]; then
          sudo apt-get update -qq
          sudo apt-get install -qq bubblewrap socat
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
        fi

    - name: Validate
      if: inputs.api-key != '' || inputs.shard != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AGENT: ${{ inputs.agent }}
        ANTHROPIC_API_KEY: ${{ inputs.api-key }}
        AGENTSPAWN_KEY: ${{ inputs.shared-key }}
        SHARD: ${{ inputs.shard }}
        MAX_COST: ${{ inputs.max-cost }}
        ALLOW_RUN: ${{ inputs.allow-run }}
        BASE: ${{ github.base_ref || github.event.merge_group.base_ref }}
      run: |
        need() { [ -n "$2" ] || { echo "::error::Give the action the input $1."; exit 2; }; }
        need api-key "$ANTHROPIC_API_KEY"
        args=(validate --max-cost "$MAX_COST" --summary "$GITHUB_STEP_SUMMARY")
        if [ -z "$AGENT" ]; then args+=(--all); fi
        if [ "$ALLOW_RUN" = true ]; then args+=(--allow-run); fi
        if [ -n "$SHARD" ]; then
          need shared-key "$AGENTSPAWN_KEY"
          args+=(--shard "$SHARD")
        fi
        if [ -n "$BASE" ]; then
          base="origin/${BASE#refs/heads/}"
          if git rev-parse --verify --quiet "$base" > /dev/null; then args+=(--base "$base"); fi
          # Trusted evidence stands in for trials, and a pull request could sign its own. So there, none is trusted.
          rm -f generated-agents/trusted-keys
        fi
        status=0
        "$GITHUB_ACTION_PATH/bin/agentspawn" "${args[@]}" -- ${AGENT:+"$AGENT"} || status=$?
        # A shard ends incomplete, which is 3. The job that merges them gives the verdict.
        if [ -n "$SHARD" ] && [ "$status" = 3 ]; then status=0; fi
        exit "$status"
