#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/splits.h"
#include "engine/imaging/fingerprint.h"

#include <atomic>

namespace headroom {

/// What decoding an image file showed.
struct Inspection {
    std::string failure; ///< Why it cannot be used, in which case the rest means nothing.
    Size size;
    int orientation = 1;
    bool isCutShort = false;
    std::optional<ValueRange> range;
    std::string digest; ///< Of its bytes.
    Fingerprint print;
};

/// Decodes each image once, and remembers it for as long as its size and time stay the same.
class Inspector {
public:
    Inspector() = default;
    /// Starts from what `save` left in that project, if anything.
    explicit Inspector(const Path& project);

    /// What is saved is only a cache, so this never throws.
    void save(const Path& project) const;

    /// Works on all cores.
    void inspect(std::vector<Path> files, const Monitor& monitor);
    void inspect(const Dataset& dataset, const Monitor& monitor);

    // These are for files that have been inspected.

    const Inspection& of(const Path& file) const { return m_entries.at(file).inspection; }
    Likenesses likenessesOf(const std::vector<Path>& files) const;
    /// Those that suit the images together. Empty if all have 8 bits.
    std::optional<Levels> levelsFor(const std::vector<Image>& images) const;

private:
    struct Entry {
        std::pair<std::int64_t, std::int64_t> stamp; ///< The file's size and time.
        Inspection inspection;
        bool isCurrent = false;
    };

    std::unordered_map<Path, Entry> m_entries;
    std::atomic<bool> m_hasNews = false;
};

} // namespace headroom
