// A question about what is shown, which a worker answers. The newest question wins.
#pragma once

#include "app/tasks/compute_context.h"
#include "app/tasks/worker.h"

#include <algorithm>

namespace kstep {

class AsyncQueryGroup;

// The part of a query that does not depend on its types.
class AsyncQueryBase {
 public:
  explicit AsyncQueryBase(AsyncQueryGroup& group);
  virtual ~AsyncQueryBase() = default;

  bool pending() const { return pending_; }
  const Worker& worker() const { return worker_; }
  // Leaves the present question unanswered, until it changes.
  virtual void give_up() = 0;

 protected:
  bool pending_ = false;
  std::shared_ptr<const DeviceDataset> dataset_;
  std::shared_ptr<ComputeContext> compute_;
  Worker worker_;
};

// The queries of one owner, each of which joins it when it is made. They must live as long as it is used.
class AsyncQueryGroup {
 public:
  explicit AsyncQueryGroup(Mailbox& mailbox) : mailbox_(mailbox) {}

  bool pending() const { return std::ranges::any_of(queries_, &AsyncQueryBase::pending); }
  void give_up() { std::ranges::for_each(queries_, &AsyncQueryBase::give_up); }
  std::optional<Progress::State> progress() const {
    for (const AsyncQueryBase* query : queries_) {
      if (std::optional<Progress::State> state = query->worker().progress()) return state;
    }
    return std::nullopt;
  }

 private:
  friend class AsyncQueryBase;

  Mailbox& mailbox_;
  std::vector<AsyncQueryBase*> queries_;
};

inline AsyncQueryBase::AsyncQueryBase(AsyncQueryGroup& group) : worker_(group.mailbox_) {
  group.queries_.push_back(this);
}

// For AsyncQuery::ask.
template <typename Question>
std::optional<Question> question_if(bool asked, Question question) {
  return asked ? std::optional(std::move(question)) : std::nullopt;
}

template <typename Question, typename Answer>
class AsyncQuery final : public AsyncQueryBase {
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

  void give_up() override {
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
