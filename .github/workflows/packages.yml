name: Packages

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Test on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: pip install --constraint server/constraints.txt --editable '.[dev,mcp]'
      - run: npm --prefix client-vscode ci
      - name: Test the server, and build and run this platform's package
        run: >-
          python -X utf8 -m pytest --ignore=tests/vscode --ignore=tests/neovim --ignore=tests/browser
          --ignore=tests/packages/test_contents.py --ignore=tests/packages/test_under_wine.py

  build:
    name: Build every package
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make test-all
      - run: make vsix
      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: dist/*.vsix
          if-no-files-found: error
