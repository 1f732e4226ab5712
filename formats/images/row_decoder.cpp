#include "images/row_decoder.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

namespace texbake {
namespace {

/// Whoever needs rows runs the next stage that is free, and waits only for one that another thread is running. So no
/// thread has to be set aside for decoding, and one thread alone takes each chunk straight through.
class StagedFeed : public RowFeed {
 public:
  StagedFeed(std::unique_ptr<RowDecoder> decoder, int height, Buffer file)
      : file_(std::move(file)), decoder_(std::move(decoder)), height_(height), chunk_rows_(decoder_->chunk_rows) {}

  void await(int end) override {
    if (end <= reconstructed_) return;
    Lock lock(mutex_);
    while (reconstructed_ < end) {
      if (failure_) std::rethrow_exception(failure_);
      if (can_reconstruct()) {
        reconstruct(lock);
      } else if (!is_running_ahead_ && decompressed_ < end && can_decompress()) {
        decompress(lock);
      } else {
        changed_.wait(lock);
      }
    }
  }

  void run_ahead() override {
    Lock lock(mutex_);
    if (std::exchange(is_running_ahead_, true)) return;
    while (decompressed_ < height_ && !failure_) {
      if (can_decompress()) {
        decompress(lock);
      } else if (can_reconstruct()) {
        reconstruct(lock);
      } else {
        changed_.wait(lock);
      }
    }
  }

  std::vector<Diagnostic> warnings() const override {
    return reconstructed_ == height_ ? warnings_ : std::vector<Diagnostic>();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  /// Enough to ride out a band that is slow to encode.
  static constexpr size_t kMostWaiting = 6;

  bool can_decompress() const { return !is_decompressing_ && waiting_.size() < kMostWaiting; }
  bool can_reconstruct() const { return !is_reconstructing_ && !waiting_.empty(); }
  int end_of_chunk(int first) const { return std::min(height_, first + chunk_rows_); }

  /// `stage` is entered and left with the lock held.
  void run_stage(bool& is_running, Lock& lock, const std::function<void()>& stage) {
    is_running = true;
    try {
      stage();
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    is_running = false;
    changed_.notify_all();
  }

  void decompress(Lock& lock) {
    run_stage(is_decompressing_, lock, [&] {
      if (spare_.empty()) spare_.emplace_back(decoder_->scratch_bytes);
      const Buffer scratch = spare_.back();
      spare_.pop_back();
      const int first = decompressed_;
      lock.unlock();
      decoder_->decompress(first, end_of_chunk(first), scratch.bytes());
      lock.lock();
      waiting_.push_back(scratch);
      decompressed_ = end_of_chunk(first);
    });
  }

  void reconstruct(Lock& lock) {
    run_stage(is_reconstructing_, lock, [&] {
      const Buffer scratch = waiting_.front();
      const int first = reconstructed_;
      const bool is_last = end_of_chunk(first) == height_;
      lock.unlock();
      decoder_->reconstruct(first, end_of_chunk(first), scratch.bytes());
      if (is_last) warnings_ = decoder_->finish();
      lock.lock();
      waiting_.pop_front();
      spare_.push_back(scratch);
      if (is_last) release_memory();
      reconstructed_ = end_of_chunk(first);
    });
  }

  void release_memory() {
    decoder_.reset();
    file_ = {};
    spare_.clear();
  }

  Buffer file_;
  std::unique_ptr<RowDecoder> decoder_;
  int height_;
  int chunk_rows_;
  std::vector<Diagnostic> warnings_;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// In rows.
  int decompressed_ = 0;
  std::atomic<int> reconstructed_ = 0;
  bool is_decompressing_ = false;
  bool is_reconstructing_ = false;
  bool is_running_ahead_ = false;
  std::deque<Buffer> waiting_;
  std::vector<Buffer> spare_;
  std::exception_ptr failure_;
};

}  // namespace

std::shared_ptr<RowFeed> feed_from(std::unique_ptr<RowDecoder> decoder, int height, Buffer file) {
  return std::make_shared<StagedFeed>(std::move(decoder), height, std::move(file));
}

}  // namespace texbake
