name: Book
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: book
          create-args: --override-channels --channel conda-forge mdbook=0.5
      - id: pages
        uses: actions/configure-pages@v5
      - run: |
          sudo apt-get update
          awk '$2 ~ /^(tool|library|sim|optional|wheels|book)$/ { print $1 }' cmake/packages.txt | xargs sudo apt-get install -y
          ./course book
        shell: bash -el {0} # So that mdbook is on the PATH.
        env:
          MDBOOK_OUTPUT__HTML__SITE_URL: ${{ steps.pages.outputs.base_path }}/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/book
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
