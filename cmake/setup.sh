# shellcheck shell=bash
# This part of the launcher installs packages, chooses the back end, and runs CMake. It needs $root.

backend=''
build_dir=''
nvcc='' nvcc_host='' # nvcc.sh sets these, for the commands that compile kernels.

# A notebook sets this, and CMake would then put colour codes into the answers that are read below.
unset CLICOLOR_FORCE

fail() {
  echo "error: $1" >&2
  exit 2
}

# This function installs Debian packages, as root or through sudo after asking. It fails if it could
# not.
install_packages() {
  local as_root=() answer
  echo "Missing packages. This installs them:  sudo apt-get install -y $*" >&2
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    command -v sudo >/dev/null && [[ -t 0 ]] || return 1
    read -r -p "Run it now? [Y/n] " answer
    [[ $answer != [nN]* ]] || return 1
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=1
    -o Acquire::http::Timeout=15 -o Dpkg::Use-Pty=0)
  "${apt[@]}" update >/dev/null 2>&1 || true
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# `packages NEED` prints each package of packages.txt with that need, and the command or header that
# shows it is installed.
packages() { awk -v need="$1" '!/^#/ && $2 == need { print $1, $3 }' "$root/cmake/packages.txt"; }

has_command() { command -v "${1/#c++/${CXX:-c++}}" >/dev/null; }

has_header() {
  local folders=() prefix prefixes
  IFS=: read -r -a prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do folders+=(-I "$prefix/include"); done
  [[ $(printf '#if __has_include(<%s>)\nyes\n#endif\n' "$1" | "${CXX:-c++}" -E -P -x c++ "${folders[@]}" -) == *yes* ]]
}

# `absent NEED TEST` prints the packages with that need for which the function TEST finds nothing.
absent() {
  local package signs sign
  while read -r package signs; do
    for sign in ${signs//|/ }; do "$2" "$sign" && continue 2; done
    echo "$package"
  done < <(packages "$1")
}

without_root='without root, see "Clusters" in docs/platforms.md'

require_tools() {
  local missing
  mapfile -t missing < <(absent tool has_command)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}" ||
    fail "${missing[*]} must be installed; $without_root"
}

# This function sets $build_dir and, unless it is set already, $backend.
choose_backend() {
  require_tools
  if [[ -z $backend ]]; then
    local reason
    read -r backend reason < <(cmake -P "$root/cmake/ChooseBackend.cmake" 2>&1)
    [[ $backend == gpu || $backend == sim ]] || fail "$reason"
    why="Using the $backend build, because $reason."
  fi
  build_dir=$root/build/$backend
}

require_libraries() {
  local needed optional
  mapfile -t needed < <(absent library has_header && absent "$backend" has_header)
  mapfile -t optional < <(absent optional has_header)
  if ((${#needed[@]} + ${#optional[@]})) && ! install_packages "${needed[@]}" "${optional[@]}"; then
    ((${#needed[@]} == 0)) || fail "${needed[*]} must be installed; $without_root"
    echo "Going on without them. cmake/packages.txt says what each is for." >&2
  fi
  cp "$root/cmake/packages.txt" "$build_dir/packages.checked"
}

configure() {
  local generator=()
  rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles" # A failed attempt may have left these.
  if command -v ninja >/dev/null; then generator=(-G Ninja); fi
  echo "Configuring $build_dir ..." >&2
  run_cmake "${generator[@]}"
}

run_cmake() {
  cmake -S "$root" --preset "$backend" "$@" >"$build_dir/configure.log" ||
    fail "CMake could not configure; see above, and $build_dir/configure.log"
}

# This function passes on the compiler's messages. It shows progress on a single line, and only on a
# terminal.
show_build() {
  local line wipe=''
  [[ ! -t 2 ]] || wipe=$'\r\033[K'
  while IFS= read -r line; do
    case $line in
      '['*) [[ -z $wipe ]] || printf '%s%.78s' "$wipe" "$line" ;;
      'ninja: no work'* | '-- '* | Consolidate* | Scanning*) ;;
      *) printf '%s%s\n' "$wipe" "$line" ;;
    esac
  done >&2
  printf %s "$wipe" >&2
}

# `build TARGET...` configures the build if that is needed, and then builds the targets.
build() {
  mkdir -p "$build_dir"
  (
    flock 9 2>/dev/null || true # Two terminals must not build in one folder at once.
    [[ -n $nvcc ]] || export COURSE_NVCC_LATER=1
    # An update of the course may need more packages than this build was first made with.
    [[ $(<"$root/cmake/packages.txt") == "$(cat "$build_dir/packages.checked" 2>/dev/null)" ]] || require_libraries
    if [[ ! -e $build_dir/build.ninja && ! -e $build_dir/Makefile ]]; then
      [[ -z ${why:-} ]] || echo "$why" >&2
      configure
      echo "Building. Chapter 01 takes under a minute, and all eight a few ..." >&2
    elif [[ $1 == installed || $1 == all ]]; then
      [[ -z ${why:-} ]] || echo "$why" >&2
    fi
    if [[ $backend == sim && -n $nvcc && "$nvcc $nvcc_host" != "$(cat "$build_dir/chosen_nvcc" 2>/dev/null)" ]]; then
      run_cmake
    fi
    cmake --build "$build_dir" -j "$(nproc)" --target "$@" </dev/null 2>&1 | show_build ||
      fail "the build failed; see above"
  ) 9>"$build_dir/lock"
}
