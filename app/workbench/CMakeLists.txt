kstep_library(workbench
  SOURCES canvas_widget.cpp chart.cpp check_panel.cpp cluster_details.cpp cluster_tables.cpp data_form.cpp documents.cpp
          events_panel.cpp export_dialog.cpp
          grid_model.cpp import_dialog.cpp main_window.cpp menus.cpp model_form.cpp runs_panel.cpp
          stop_panel.cpp style.cpp sweep_panel.cpp widgets.cpp
  USES kstep_canvas Qt6::Widgets Qt6::OpenGLWidgets PRIVATELY kstep_assets)
target_compile_options(kstep_workbench PRIVATE -O1)  # no hot loop is here, and Qt's templates are slow to optimise
file(GLOB icons ${PROJECT_SOURCE_DIR}/assets/icons/*.png)
qt6_add_resources(kstep_workbench icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/assets FILES ${icons})

add_executable(kstep-workbench main.cpp)
target_link_libraries(kstep-workbench PRIVATE kstep_workbench)
set_source_files_properties(menus.cpp PROPERTIES COMPILE_DEFINITIONS KSTEP_VERSION="${PROJECT_VERSION}")
