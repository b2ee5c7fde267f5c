kstep_library(workbench PROFILE qt
  SOURCES canvas_widget.cpp command_channel.cpp dialogs/data_findings_box.cpp
          dialogs/export_dialog.cpp dialogs/import_dialog.cpp
          dialogs/import_preparation.cpp dialogs/import_source.cpp widgets/preparation_fields.cpp documents.cpp forms/data_form.cpp
          dialogs/matrix_dialog.cpp forms/view_form.cpp
          forms/model_form.cpp main_window.cpp menus.cpp presenter_launcher.cpp status_bar.cpp
          panels/check_panel.cpp panels/cluster_details.cpp
          panels/cluster_list.cpp panels/convergence_panel.cpp panels/details.cpp
          panels/events_panel.cpp panels/findings_panel.cpp panels/optima_panel.cpp
          panels/point_details.cpp panels/program_panel.cpp panels/runs_panel.cpp
          panels/sweep_panel.cpp widgets/chart_widget.cpp widgets/field_labels.cpp widgets/grid_model.cpp
          explore/classes_panel.cpp explore/heat_map_widget.cpp explore/profile_panel.cpp explore/row_grid.cpp
          explore/row_model.cpp explore/rows_panel.cpp explore/table_panel.cpp
          manual/manual_window.cpp manual/page_style.cpp widgets/control_input.cpp widgets/latin_keys.cpp
          widgets/style.cpp widgets/tabs.cpp widgets/widgets.cpp
  USES kstep_canvas Qt6::Widgets Qt6::OpenGLWidgets PRIVATELY kstep_assets)
# It is built last, so two parts keep two cores busy to the end.
set_target_properties(kstep_workbench PROPERTIES UNITY_BUILD_BATCH_SIZE 23)
file(GLOB icons ${PROJECT_SOURCE_DIR}/assets/icons/*.png)
qt6_add_resources(kstep_workbench icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/assets FILES ${icons})

add_executable(kstep-workbench main.cpp)
target_link_libraries(kstep-workbench PRIVATE kstep_workbench)
kstep_use_profile(kstep-workbench qt)
target_compile_definitions(kstep_workbench PRIVATE KSTEP_VERSION="${PROJECT_VERSION}")

# The workbench reads the manual from where it lies in an installed copy.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc/kstep)
foreach(name README.md LICENSE assets docs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}/share/doc/kstep/${name} SYMBOLIC)
endforeach()
