// The workbench's questions about workspace files: where to save, whether to, and where the data has gone.
#pragma once

#include <QString>
#include <functional>
#include <optional>

#include "app/persistence/save_manager.h"

namespace kstep {

class MainWindow;

// No question blocks: each is a dialog that calls back.
class Documents {
 public:
  explicit Documents(MainWindow& window) : window_(window) {}

  using Callback = std::function<void()>;

  // Asks for a name if there is none yet, or if `rename` is set. It then calls `saved`, or `not_saved` if the
  // user cancels or the saving fails.
  void save(bool rename, const Callback& saved = {}, const Callback& not_saved = {});
  // Calls `proceed` once the work is saved, given up, or not worth a question, and otherwise `stay`.
  void offer_to_save(const Callback& proceed, const Callback& stay = {});

  void offer_to_drop_export(const std::function<void()>& then);

  // Calls one of the two once the saves that are under way have ended.
  void after_saves(const Callback& saved, const Callback& not_saved);

  void refresh();  // call after updates of the workspace
  QString title() const;

 private:
  void ask_for_data(const DataNotFound& missing);
  void ask_about_change(const FileChanged& changed);

  MainWindow& window_;
  std::vector<Callback> after_saves_;
  // The counts of Notifications when they were last looked at, so that each is put to the user once.
  uint64_t seen_questions_ = 0;
  uint64_t seen_problems_ = 0;
};

}  // namespace kstep
