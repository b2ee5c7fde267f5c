find_package(FastFloat REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

kstep_library(formats
  SOURCES arff.cpp array.cpp block.cpp cells.cpp columns.cpp counted.cpp delimited.cpp dialect.cpp encoding.cpp generators.cpp
          input.cpp layout.cpp netcdf.cpp npy.cpp npz.cpp records.cpp rows.cpp samples.cpp source.cpp text_stream.cpp
  USES kstep_base
  PRIVATELY kstep_assets FastFloat::fast_float Iconv::Iconv PkgConfig::libzip PkgConfig::netcdf ZLIB::ZLIB)
