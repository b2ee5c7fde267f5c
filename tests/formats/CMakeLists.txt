find_package(ZLIB REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

kstep_test(formats SOURCES arrays_test.cpp built_in_test.cpp cell_text_test.cpp files_test.cpp netcdf_test.cpp
                           other_programs_test.cpp setting_test.cpp text_test.cpp
  USES kstep_formats PkgConfig::libzip PkgConfig::netcdf ZLIB::ZLIB)
