name: Set up Causeway
description: Installs Causeway and its Pulumi plugin, and keeps providers and their schemas from run to run.

inputs:
  version:
    description: The release to install. By default, that of the action itself.
  project:
    description: The folder of Pulumi.yaml, whose packages give the cache its key.
    default: .
  cache:
    description: Whether to restore and save the providers and their schemas.
    default: "true"
  server:
    description: A URL that has the release's install.sh and archives, in place of the GitHub release.
  checksum:
    description: The SHA-256 that install.sh must have. That script has those of the archives.

outputs:
  version:
    description: The release that was installed.
    value: ${{ steps.install.outputs.version }}
  cache-hit:
    description: Whether there was a cache of the project as it is now.
    value: ${{ steps.cache.outputs.cache-hit }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "${GITHUB_ACTION_PATH//\\//}/install/action.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_CHECKSUM: ${{ inputs.checksum }}
    - id: cache
      if: steps.install.outputs.key != ''
      uses: actions/cache@v4
      with:
        key: ${{ steps.install.outputs.key }}
        restore-keys: ${{ steps.install.outputs.prefix }}
        path: |
          ${{ steps.install.outputs.providers }}
          ${{ steps.install.outputs.schemas }}
