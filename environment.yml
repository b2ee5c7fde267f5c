# Builds kstep without root, and on systems other than Debian. docs/installing.md has the commands.
name: kstep
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  # The command line.
  - cairo
  - cli11
  - eigen
  - epoxy
  - expat
  - fast_float
  - fmt
  - font-inter
  - font-ttf-source-code-pro
  - fontconfig
  - glib
  - harfbuzz
  - imgui
  - libegl-devel
  - libexif
  - libgl-devel
  - libhwy
  - libiconv
  - libjpeg-turbo
  - libnetcdf
  - libpng
  - libraqm
  - libwebp-base
  - libzip
  - nlohmann_json
  - tbb-devel
  - zlib
  - ffmpeg
  # Parquet, Feather and workbooks.
  - numpy
  - pyarrow
  - python-calamine
  # The windows.
  - glfw
  - qt6-main
  # The tests, which also need the system's xvfb-run.
  - catch2
  - librsvg
  - poppler
  - scikit-learn
  - xdotool
