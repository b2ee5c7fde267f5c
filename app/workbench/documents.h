// The workbench's questions about workspace files: where to save, whether to, and where the data has gone.
// It also hands a workspace to the presenter.
#pragma once

#include <QTemporaryDir>
#include <functional>
#include <optional>

namespace kstep {

class MainWindow;

// No question blocks: each is a dialog that calls back.
class Documents {
 public:
  explicit Documents(MainWindow& window) : window_(window) {}

  // Asks for a name if there is none yet, or if `rename` is set.
  void save(bool rename, std::function<void()> then = {});
  // Runs `then` once the work is saved or given up, and not at all if the user cancels or the saving fails.
  void offer_to_save(std::function<void()> then);

  void offer_to_drop_export(const std::function<void()>& then);

  // Starts the presenter on a copy of the work, or on the open lesson, and fills the monitor of this name.
  void present(const QString& monitor);

  void refresh();  // call after frames
  QString title() const;

 private:
  void start_presenter(QStringList arguments, const QString& monitor);
  void ask_for_data(const std::string& workspace_path);

  MainWindow& window_;
  std::function<void()> after_saving_;
  std::function<void()> after_copying_;
  std::optional<QTemporaryDir> copies_;
  uint64_t asked_at_ = 0;  // the revision of the settings
};

}  // namespace kstep
