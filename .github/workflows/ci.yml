name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # the tests build each release from the history
      # The tests are written for Debian's MPI, Slurm and Chromium, and start
      # network namespaces and containers of their own.
      - name: Run .ci/run on Debian
        run: >
          docker run --rm --init --privileged --cgroupns=host
          --volume /var/lib/docker --volume "$PWD:/checkout:ro"
          golang:1.26-bookworm
          bash -c 'cp -r /checkout /allpairs && bash /allpairs/.ci/run'
