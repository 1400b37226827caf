name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  all:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          spec: specs/UpgradeToV9.tla
          config: fixtures/decaton/UpgradeToV9.cfg
          logs: fixtures/decaton/9.1.1.ndjson
          reports: html=report.html
