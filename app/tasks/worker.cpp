// Threads that take values and hand results back to the thread that owns the workspace.
#include "app/tasks/worker.h"

#include <utility>

namespace kstep {

void Mailbox::post(Reply reply) {
  std::unique_lock lock(mutex_);
  replies_.push_back(std::move(reply));
  const bool first = replies_.size() == 1;
  lock.unlock();
  if (first) wake_();
}

bool Mailbox::deliver() {
  std::unique_lock lock(mutex_);
  const std::vector<Reply> replies = std::exchange(replies_, {});
  lock.unlock();
  for (const Reply& reply : replies) {
    try {
      reply();
    } catch (const std::exception&) {
      on_error_(std::current_exception());
    }
  }
  return !replies.empty();
}

Worker::Worker(Mailbox& mailbox) : mailbox_(mailbox), thread_([this] { serve(); }) {}

Worker::~Worker() {
  cancel();
  std::unique_lock lock(mutex_);
  closing_ = true;
  lock.unlock();
  changed_.notify_one();
  thread_.join();
}

void Worker::submit(Task task, Reply on_failure) {
  const auto ticket = std::make_shared<Ticket>();
  tickets_.push_back(ticket);
  const auto reply = [this, ticket](Reply action) {
    mailbox_.post([ticket, action = std::move(action)] {
      if (!ticket->progress.cancelled()) action();
    });
  };
  const auto run = [this, ticket, reply, task = std::move(task), on_failure = std::move(on_failure)] {
    std::exception_ptr failure;
    try {
      ticket->progress.check();
      task({ticket->progress, reply});
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    reply([this, ticket, failure, on_failure] {
      std::erase(tickets_, ticket);
      if (failure && on_failure) on_failure();
      if (failure) std::rethrow_exception(failure);
    });
  };
  const std::lock_guard lock(mutex_);
  queue_.emplace_back(run);
  changed_.notify_one();
}

void Worker::cancel() {
  for (const auto& ticket : tickets_) ticket->progress.cancel();
  tickets_.clear();
}

std::optional<Progress::State> Worker::progress() const {
  if (!busy() || tickets_.front()->age.elapsed_ms() < 200) return std::nullopt;
  return tickets_.front()->progress.state();
}

void Worker::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const std::function<void()> run = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    run();
  }
}

}  // namespace kstep
