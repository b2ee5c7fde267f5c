find_package(ZLIB REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(images REQUIRED IMPORTED_TARGET libexif libjpeg libpng)

kstep_test(formats SOURCES arrays_test.cpp built_in_test.cpp cell_text_test.cpp files_test.cpp netcdf_test.cpp
                           other_programs_test.cpp setting_test.cpp text_test.cpp ../images/reading_test.cpp
  USES kstep_formats PkgConfig::images PkgConfig::libzip PkgConfig::netcdf ZLIB::ZLIB)
