# The part of ./run that decides whether to build for the GPU. It sets `cuda_flags`, which are for CMake, and
# `cpu_reason`, which is empty if kstep will compute on the GPU.
# shellcheck shell=bash disable=SC2034,SC2154

# What is learnt by trial is kept here until the GPUs, their driver or a compiler changes.
trial=$build/cuda-trial

use_cpu() {
  cuda_flags=(-DKSTEP_CUDA=OFF)
  cpu_reason=$1
}

# Records that the compiler's log, which is in $trial/log, is the reason to build without CUDA.
note_cuda_failure() {
  local first_error
  first_error=$(grep -im1 -E 'error|fatal' "$trial/log" | sed -E 's/.*(error|fatal) *: *//; s/^#error -- //; s/[.!] .*//' || true)
  echo "$1 (${first_error:-no reason was given}). See $trial/log, and delete its folder to try again." >"$trial/failure"
}

# Compiles the trial for one architecture. If nvcc refuses the usual g++, as it does one that is newer than
# itself, the other versions that are installed are tried, from the newest down.
compile_trial() {
  local nvcc=$1 arch=$2 host
  echo "Trying $nvcc."
  for host in "${CUDAHOSTCXX:-}" $(compgen -c g++- | grep -xE 'g\+\+-[0-9]+' | sort -Vru); do
    if "$nvcc" -std=c++20 "-arch=sm_$arch" ${host:+-ccbin "$host"} -o "$trial/program" "$root/cmake/cuda_trial.cu" >>"$trial/log" 2>&1; then
      [ -z "$host" ] || command -v "$host" >"$trial/host"
      return
    fi
  done
  note_cuda_failure "nvcc cannot compile a trial program"
}

choose_cuda() {
  local nvcc version gpus capabilities capability archs=() setup
  if [[ " ${KSTEP_CMAKE_FLAGS:-} " == *" -DKSTEP_CUDA=OFF "* ]]; then
    use_cpu "KSTEP_CMAKE_FLAGS turns CUDA off."
    return
  fi
  gpus=$(timeout 20 nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null || true)
  capabilities=$(sed -nE 's/^([0-9]+)\.([0-9]),.*/\1\2/p' <<<"$gpus" | sort -nu)
  if [ -n "$capabilities" ] && [ "${capabilities##*$'\n'}" -lt 75 ]; then
    use_cpu "the GPU is an sm_${capabilities##*$'\n'}, and it needs sm_75 (Turing) or later."
    return
  fi

  nvcc=$(PATH=$PATH:/usr/local/cuda/bin:/opt/cuda/bin command -v "${CUDACXX:-nvcc}" || true)
  version=$("${nvcc:-false}" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p' || true)
  if [ "${version:-0}" -lt 12 ]; then
    if [ -z "$capabilities" ] && ! grep -qsx 0x10de /sys/bus/pci/devices/*/vendor; then
      use_cpu "there is no NVIDIA GPU."
    else
      use_cpu "there is no nvcc of CUDA 12 or later. Install NVIDIA's CUDA Toolkit, and put nvcc on PATH."
    fi
    return
  fi

  # CUDA may number the GPUs in another order than nvidia-smi does, so the build is for all of them. The driver
  # can compile sm_80 for a GPU that is newer than nvcc, and that is the first architecture with every kernel.
  for capability in ${capabilities:-80}; do
    [ "$capability" -ge 75 ] || continue
    grep -qx "sm_$capability" <<<"$("$nvcc" --list-gpu-code)" || capability=80
    [[ " ${archs[*]} " == *" $capability "* ]] || archs+=("$capability")
  done

  setup="$nvcc $("$nvcc" --version) $gpus ${CUDAHOSTCXX:-} $(g++ --version 2>&1 || true) $(compgen -c g++- || true)"
  # A failure is also tried again by the tests, and after a change to the back ends.
  if [ "$(cat "$trial/setup" 2>/dev/null)" != "$setup" ] || { $is_test && [ -e "$trial/failure" ]; } ||
    [ -n "$(find "$root/engine/backends" -newer "$trial/failure" -print -quit 2>/dev/null)" ]; then
    rm -rf "$trial"
    mkdir -p "$trial"
    compile_trial "$nvcc" "${archs[0]}"
    echo "$setup" >"$trial/setup"
  fi
  if [ -e "$trial/failure" ]; then
    use_cpu "$(cat "$trial/failure")"
    return
  fi

  cuda_flags=(-DKSTEP_CUDA=ON "-DCMAKE_CUDA_COMPILER=$nvcc" "-DCMAKE_CUDA_ARCHITECTURES=$(IFS=';' && echo "${archs[*]}")")
  [ ! -e "$trial/host" ] || cuda_flags+=("-DCMAKE_CUDA_HOST_COMPILER=$(cat "$trial/host")")
  # A GPU that fails here may be busy, or may wait for a driver. The build has CUDA all the same, and the programs
  # take the CPU by themselves for as long as they must.
  cpu_reason=
  if [ -e "$trial/ran" ] || cpu_reason=$(timeout 60 "$trial/program" 2>/dev/null); then
    touch "$trial/ran"
  else
    cpu_reason=${cpu_reason:-the GPU did not run a trial kernel.}
  fi
}
