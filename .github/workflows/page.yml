# Publishes the default page. Start it by hand, once Pages has "GitHub Actions" as its source.
name: Page

on: workflow_dispatch

permissions:
  contents: read

concurrency: page

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # It reads rust-toolchain.toml.
      - run: rustup toolchain install --no-self-update
      - run: mkdir site && cargo run --locked -p sb16-tool -- page -o site/index.html
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
