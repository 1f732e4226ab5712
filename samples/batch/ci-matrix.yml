# A GitHub Actions workflow for a repository that has texbake.toml, its art, and texbake's archive in tools/.
name: Bake textures
on: push

permissions:
  contents: read

jobs:
  bake:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      # Any earlier cache will do, because texbake finds entries by their content.
      - uses: actions/cache@v4
        with:
          path: .texbake-cache
          key: texbake-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: texbake-${{ matrix.shard }}-
      - name: Bake
        run: |
          tar -xzf tools/texbake-*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          "$RUNNER_TEMP/bin/texbake" batch texbake.toml --shard "$SHARD/$SHARDS" --cache-size 2G \
            --report "reports/$SHARD.jsonl" --html "reports/$SHARD.html"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: |
            baked
            reports

  gather:
    needs: bake
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/upload-artifact/merge@v4
        with:
          name: textures
          pattern: shard-*
          delete-merged: true
