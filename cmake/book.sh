# shellcheck shell=bash
# This file has the launcher's `book` command. It needs $root and the functions of setup.sh.

# This function sets $mdbook. If mdBook is missing, it installs it first, after asking a user who is
# not root.
find_mdbook() {
  local prefix=$root/build/mdbook installer answer
  for mdbook in "$prefix/bin/mdbook" mdbook; do
    [[ $("$mdbook" --version 2>/dev/null) != "mdbook v0.5."* ]] || return 0
  done
  installer=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $installer ]] ||
    fail "the book needs mdBook 0.5; install micromamba and try again, or see https://rust-lang.github.io/mdBook"
  local command=("$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge mdbook=0.5)
  echo "The book needs mdBook 0.5. This installs it:  ${command[*]@Q}" >&2
  if ((EUID != 0)); then
    [[ -t 0 ]] && read -r -p "Run it now? [Y/n] " answer && [[ $answer != [nN]* ]] ||
      fail "mdBook is not installed; run that command"
  fi
  "${command[@]}" >&2 || fail "mdBook could not be installed; see above"
  mdbook=$prefix/bin/mdbook
}

book() {
  [[ $* == '' || $* == --serve ]] || fail "book has no option '$*'; use ./course book [--serve]"
  local mdbook katex=${COURSE_KATEX:-/usr/share/javascript/katex} staged=$root/build/book-source
  local port=${PORT:-3000}
  [[ $* == '' || ($port =~ ^[1-9][0-9]{0,4}$ && $port -le 65535) ]] || fail "PORT is '$port'; give 1 to 65535"
  find_mdbook
  if [[ ! -f $katex/katex.min.js ]]; then
    [[ -z ${COURSE_KATEX:-} ]] || fail "there is no katex.min.js in '$katex'; check COURSE_KATEX"
    install_packages libjs-katex || echo "Going on without it, so formulas show as TeX." >&2
  fi
  backend=sim
  choose_backend
  require_nvcc # The book has reports of kernels that it runs.
  build course-docs course-sim

  rm -rf "$staged"
  (cd "$root" && "$build_dir/bin/course-docs" --book "$staged")
  if [[ -f $katex/katex.min.js ]]; then
    mkdir "$staged/src/katex"
    cp -RL "$katex"/{katex.min.js,katex.min.css,fonts} "$staged/src/katex"
  fi
  export MDBOOK_LOG=warn
  "$mdbook" build "$staged" --dest-dir "$root/build/book" || fail "mdBook failed; see above"
  echo "The book is in $root/build/book/index.html"
  [[ $* == --serve ]] || return 0
  echo "Serving it at http://localhost:$port. Ctrl-C stops that."
  "$mdbook" serve "$staged" --hostname localhost --port "$port" ||
    fail "port $port could not be served; set PORT to another"
}
