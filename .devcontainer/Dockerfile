# The sim build's tools and packages, on x86-64 or aarch64. The build's context is cmake/, which has
# packages.txt: see docs/platforms.md.
FROM debian:12
COPY packages.txt /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates clangd git \
      $(awk '!/^#/ && $2 != "ci" { print $1 }' /tmp/packages.txt) \
    && rm -rf /var/lib/apt/lists/*
