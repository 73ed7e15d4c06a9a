#pragma once

#include "core/features/feature_store.h"
#include "core/io/files/files.h"

namespace tapcut {

/// Where tapcut keeps what it can fetch or compute again.
Path cacheFolder();

/// Embeddings on disk, shared by all of the person's processes. Those used longest ago go first.
class EmbeddingShelf : public Shelf {
public:
    static constexpr int64_t kUsualLimit = 2'000'000'000;

    const Path& folder() const { return folder_; }
    int64_t usedBytes() const;
    /// It is one of the person's settings, so the window and the commands share it. With 0 nothing is kept.
    static int64_t limit();
    void setLimit(int64_t bytes) const;
    void clear() const { trimTo(0); }

    std::string take(const std::string& key) const override;
    void put(const std::string& key, const std::string& bytes) const override;

private:
    Path pathOf(const std::string& key) const;
    void trimTo(int64_t bytes) const;

    Path folder_ = cacheFolder() / "embeddings";
};

}  // namespace tapcut
