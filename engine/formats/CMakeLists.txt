find_package(FastFloat REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(images REQUIRED IMPORTED_TARGET libexif libjpeg libpng)

kstep_library(formats
  SOURCES binary/array.cpp binary/netcdf.cpp binary/netcdf_attributes.cpp binary/netcdf_variables.cpp
          binary/npy.cpp binary/npz.cpp
          builtin/generators.cpp builtin/samples.cpp cell_text.cpp column_choice.cpp columns.cpp encoding.cpp
          gzip_stream.cpp input.cpp
          source.cpp text/arff.cpp text/block.cpp text/cells.cpp text/counted.cpp text/delimited.cpp text/dialect.cpp
          text/layout.cpp text/libsvm.cpp text/orange.cpp text/records.cpp text/rows.cpp text/spellings.cpp
          text/text_stream.cpp binary/column_file.cpp python/arrow.cpp python/python_reader.cpp python/workbook.cpp
          image/image_table.cpp image/jpeg.cpp image/png.cpp binary/float_matrix.cpp builtin/noise.cpp
  USES kstep_base
  PRIVATELY kstep_assets FastFloat::fast_float Iconv::Iconv PkgConfig::libzip PkgConfig::netcdf ZLIB::ZLIB
            nlohmann_json::nlohmann_json PkgConfig::images)
kstep_source_options(-O3 binary/float_matrix.cpp builtin/generators.cpp builtin/noise.cpp)  # for vector code
target_compile_definitions(kstep_formats PRIVATE ZLIB_CONST)
