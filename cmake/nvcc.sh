# shellcheck shell=bash
# This part of the launcher provides nvcc, which the simulator needs for every kernel.
# ChooseNvcc.cmake picks a copy. If none works, this file installs NVIDIA's wheels (Python packages).
# It needs $root and the functions of setup.sh.

wheels=$root/build/nvcc
licence="NVIDIA's proprietary licence, https://docs.nvidia.com/cuda/eula"
whole_offer="NVIDIA's compiler, nvcc, needs no GPU and no root. Its wheels from PyPI are a download of 200 MB,
take 330 MB in build/nvcc, and are under $licence"

# This function sets $nvcc, $nvcc_host and $nvcc_trouble. $nvcc is empty if no nvcc works.
choose_nvcc() {
  require_tools
  local choice
  choice=$(cmake -DCOURSE_BACKEND=sim -DPRINT=nvcc -P "$root/cmake/ChooseBackend.cmake" 2>&1) ||
    fail "nvcc could not be tried; check that $root/build can be written in: $choice"
  { read -r nvcc && read -r nvcc_host && read -r nvcc_trouble; } <<<"$choice"$'\n\n'
}

# This function says what is about to be installed. It asks first if the user is at a terminal and
# is not root.
offer() {
  local answer
  echo "$1" >&2
  ((EUID != 0)) && [[ -t 0 ]] || return 0
  read -r -p "Install it now? [Y/n] " answer && [[ $answer != [nN]* ]] ||
    fail "kernels cannot run without it; run ./course nvcc, or install CUDA Toolkit 12 or 13"
}

# install_wheels PATTERN installs the matching wheels of nvcc_wheels.txt. The old wheels stay until
# all the new ones have arrived.
install_wheels() {
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip ||
    fail "python3-pip must be installed, to fetch NVIDIA's wheels; $without_root"
  mkdir -p "$root/build"
  (
    flock 9 2>/dev/null || true # Two terminals must not install at once.
    rm -rf "$wheels.part" && mkdir "$wheels.part"
    grep -e "$1" "$root/cmake/nvcc_wheels.txt" >"$wheels.part/wheels.txt"
    echo "Installing ..." >&2
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --retries 1 --quiet --disable-pip-version-check \
      --only-binary :all: --target "$wheels.part" -r "$wheels.part/wheels.txt" >&2 ||
      fail "NVIDIA's wheels could not be installed; check the network and the free disk, and try again"
    rm -f "$wheels.part"/nvidia/cu13/lib/libcurand* # This library is large, and needs a GPU.
    rm -rf "$wheels" && mv "$wheels.part" "$wheels"
  ) 9>"$wheels.lock"
}

has_current_wheels() {
  [[ -x $wheels/nvidia/cu13/bin/nvcc && -f $wheels/wheels.txt ]] &&
    [[ $(<"$wheels/wheels.txt") == "$(<"$root/cmake/nvcc_wheels.txt")" ]]
}

has_nvdisasm() {
  [[ -n ${COURSE_NVDISASM+set} || -x $(dirname "$(readlink -f "$nvcc")")/nvdisasm ||
    -x $wheels/nvidia/cu13/bin/nvdisasm ]] || command -v nvdisasm >/dev/null
}

# This function is called if the wheels are installed, but still no nvcc works. On the newest
# systems, the cause is a g++ that is too new for them. So the function installs an older g++ beside
# it.
install_host_compiler() {
  [[ -z ${COURSE_NVCC:-} ]] || fail "$nvcc_trouble; mend COURSE_NVCC, or unset it"
  COURSE_NVCC=$wheels/nvidia/cu13/bin/nvcc choose_nvcc # This sets $nvcc_trouble for the wheels' nvcc.
  if [[ $nvcc_trouble =~ gcc\ versions\ later\ than\ ([0-9]+) ]]; then
    echo "nvcc needs g++ ${BASH_REMATCH[1]} or older, beside the one that you have." >&2
    ! install_packages "g++-${BASH_REMATCH[1]}" || choose_nvcc
  fi
  [[ -n $nvcc ]] || fail "$nvcc_trouble; name an older g++ in NVCC_CCBIN, or install a newer CUDA Toolkit"
}

# This function makes sure that nvcc and nvdisasm work, and tells the course's programs where nvcc
# is.
require_nvcc() {
  choose_nvcc
  if [[ -z $nvcc && -z ${COURSE_NVCC:-} ]] && ! has_current_wheels; then
    offer "The simulator needs nvcc, but ${nvcc_trouble:-there is none}."$'\n'"$whole_offer"
    install_wheels .
    choose_nvcc
  fi
  [[ -n $nvcc ]] || install_host_compiler
  if ! has_nvdisasm; then
    if [[ $nvcc == "$wheels"/* ]]; then
      offer "The simulator needs nvdisasm, which comes with the current wheels."$'\n'"$whole_offer"
      install_wheels .
      choose_nvcc
    else
      offer "The simulator needs nvdisasm, and your CUDA Toolkit has none. Its wheel from PyPI is a download of
5 MB into build/nvcc, and is under $licence"
      install_wheels nvdisasm
    fi
  fi
  export COURSE_NVCC=$nvcc
  [[ -z $nvcc_host ]] || export NVCC_CCBIN=$nvcc_host
}

# This function is the command `./course nvcc`.
install_and_report_nvcc() {
  if ! has_current_wheels; then
    echo "$whole_offer" >&2
    install_wheels .
  fi
  rm -rf "$root/build/sim/nvcc-trials" # Each nvcc is tried again, in case one has been repaired.
  choose_nvcc
  [[ -n $nvcc ]] || install_host_compiler
  [[ -z $nvcc_trouble ]] || echo "One nvcc is passed over: $nvcc_trouble."
  if [[ $nvcc == "$wheels"/* ]]; then
    echo "The wheels are installed, and the simulator uses them: $nvcc"
  else
    echo "The wheels are installed, but the simulator uses an nvcc that comes before them: $nvcc"
  fi
}
