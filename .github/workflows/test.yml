name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", target: test }
          - { python: "3.13", target: test }
          - { python: "3.11", target: lowest }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Allow the namespaces that isolate agent clients
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }}
