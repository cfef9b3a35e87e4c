// Finds which of a growing set of rows may lie within a fixed distance of a query.
#pragma once

#include <algorithm>
#include <cassert>
#include <mutex>
#include <nnclust/spaces/coordinate_rows.hpp>
#include <vector>

namespace nnclust::detail {

/// Members are numbered in the order they were added. This base class suggests them all.
class GrowingIndex {
 public:
  static constexpr std::size_t kBatch = 256;

  GrowingIndex() = default;
  GrowingIndex(const GrowingIndex&) = delete;
  GrowingIndex& operator=(const GrowingIndex&) = delete;
  virtual ~GrowingIndex() = default;

  Index row(Index member) const { return rows_[member]; }
  virtual void add(Index row) { rows_.push_back(row); }

  /// Calls `use(place, members)` for each of the queries in turn. It may add that query.
  template <class Use>
  void suggest_for_each(const Buffer<Index>& queries, const char* stage, Run& run, Use use) {
    std::vector<Index> members;
    run.begin_stage(stage);
    for (std::size_t first = 0; first < queries.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, queries.size() - first);
      run.set_done(first, queries.size());
      expect(&queries[first], count);
      for (std::size_t slot = 0; slot < count; ++slot) {
        members.clear();
        suggest(queries[first + slot], slot, members);
        if (slot == 0 || members.size() > kBatch) run.poll();
        use(first + slot, members);
      }
    }
    run.end_stage();
  }

 protected:
  /// Announces the next queries, at most kBatch, so that they can be answered together.
  virtual void expect(const Index* /*queries*/, std::size_t /*count*/) {}

  /// Appends at least every member within the distance. `slot` is the query's place in its batch.
  virtual void suggest(Index /*query*/, std::size_t /*slot*/, std::vector<Index>& members) {
    suggest_from(0, members);
  }

  void suggest_from(std::size_t first, std::vector<Index>& members) const {
    for (std::size_t member = first; member < rows_.size(); ++member)
      members.push_back(static_cast<Index>(member));
  }

  std::vector<Index> rows_;
};

/// Screens the members against a whole batch in parallel, and suggests all that are added later.
class BatchedGrowingIndex : public GrowingIndex {
 public:
  void expect(const Index* queries, std::size_t count) final {
    assert(count <= kBatch);
    for (std::vector<Index>& members : found_) members.clear();
    // Setting up for a batch costs more than measuring a few members.
    screened_ = rows_.size() < 32 ? 0 : rows_.size();
    if (screened_ != 0) screen(queries, count);
  }

  void suggest(Index /*query*/, std::size_t slot, std::vector<Index>& members) override {
    members.insert(members.end(), found_[slot].begin(), found_[slot].end());
    suggest_from(screened_, members);
  }

 protected:
  struct Match {
    std::size_t slot;
    Index member;
  };

  virtual void screen(const Index* queries, std::size_t count) = 0;

  /// Any thread may call it.
  void record(const std::vector<Match>& matches) {
    const std::lock_guard lock(mutex_);
    for (const Match& match : matches) found_[match.slot].push_back(match.member);
  }

 private:
  std::size_t screened_ = 0;
  std::vector<std::vector<Index>> found_{kBatch};
  std::mutex mutex_;
};

}  // namespace nnclust::detail
