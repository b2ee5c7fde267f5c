// A question about what is shown, which a worker answers. The newest question wins.
#pragma once

#include "app/tasks/compute_context.h"
#include "app/tasks/worker.h"

namespace kstep {

// The part of a query that does not depend on its types.
class AsyncQueryBase {
 public:
  explicit AsyncQueryBase(Mailbox& mailbox) : worker_(mailbox) {}

  bool pending() const { return pending_; }
  const Worker& worker() const { return worker_; }

 protected:
  bool pending_ = false;
  std::shared_ptr<const DeviceDataset> dataset_;
  std::shared_ptr<ComputeContext> compute_;
  Worker worker_;
};

template <typename Question, typename Answer>
class AsyncQuery : public AsyncQueryBase {
 public:
  using AsyncQueryBase::AsyncQueryBase;
  using Solver = std::function<Answer(ComputeContext&, Progress&)>;

  // Call it at every update. An empty question drops the answer. `prepare` makes the function that computes
  // the answer, and is called only when a task is started.
  void ask(const std::shared_ptr<const DeviceDataset>& dataset, std::optional<Question> question,
           const std::function<Solver()>& prepare) {
    if (!question || dataset != dataset_) {
      worker_.cancel();
      answer_.reset();
      settled_.reset();
      if (std::exchange(dataset_, dataset) != dataset) compute_.reset();
    }
    wanted_ = std::move(question);
    pending_ = wanted_ != settled_;
    // A quick task may finish, so that answers keep coming while the question keeps changing.
    if (asked_ != wanted_ && (!pending_ || worker_.progress())) worker_.cancel();
    if (!pending_ || worker_.busy()) return;
    asked_ = wanted_;
    worker_.submit(
        [this, compute = ComputeContext::ensure(compute_, dataset), solve = prepare(),
         asked = asked_](const Worker::Context& context) {
          context.reply(
              [this, asked, answer = std::make_shared<const Answer>(solve(*compute, context.progress))] {
                answer_ = answer;
                settled_ = asked;
              });
        },
        [this] { give_up(); });
  }

  // Leaves the present question unanswered, until it changes.
  void give_up() {
    if (!pending_) return;
    worker_.cancel();
    answer_.reset();
    settled_ = wanted_;
  }

  // `latest` may answer an earlier question, and `current` only the present one. Each is null if there is
  // none.
  const std::shared_ptr<const Answer>& latest() const { return answer_; }
  const Answer* current() const { return pending_ ? nullptr : answer_.get(); }

 private:
  std::optional<Question> wanted_;
  std::optional<Question> asked_;
  std::optional<Question> settled_;
  std::shared_ptr<const Answer> answer_;
};

}  // namespace kstep
