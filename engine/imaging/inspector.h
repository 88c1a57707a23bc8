#pragma once

#include "engine/core/monitor.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/imaging/image_file.h"

#include <atomic>
#include <stop_token>
#include <unordered_map>

namespace headroom {

/// What decoding an image file showed.
struct ImageInfo {
    std::string failure; ///< Why it cannot be used, in which case the rest means nothing.
    Size size;
    ImageTraits traits;
    std::vector<ValueRange> ranges; ///< That of each band. Empty for 8 bits.
    Fingerprint print;

    /// That of the bands that are shown. Empty for 8 bits.
    std::optional<ValueRange> rangeUnder(const PixelMapping& mapping) const
    {
        return mapping.rangeOf(ranges, traits.format == ImageFormat::Tiff);
    }
};

/// Decodes each image once, and remembers it for as long as its size and time stay the same.
class ImageInspector {
public:
    ImageInspector() = default;
    /// Starts from what `save` left in that project, if anything.
    explicit ImageInspector(const Path& project);

    /// What is saved is only a cache, so this never throws.
    void save(const Path& project) const;

    /// What the file held when it was last inspected, which it may no longer. Null if it never was.
    const ImageInfo* remembered(const Path& file) const;

    /// Works on all cores.
    void inspect(const std::vector<Path>& files, const Monitor& monitor);
    void inspect(const Dataset& dataset, const Monitor& monitor);
    /// Gets as far as it can, and never throws. Nothing else may use this object meanwhile.
    void inspectUntil(const std::vector<Path>& files, const std::stop_token& stop) noexcept;

    // These are for files that have been inspected.

    const ImageInfo& of(const Path& file) const { return m_entries.at(file).inspection; }
    /// Why the file cannot stand for `image`, or nothing if it can.
    std::string faultOf(const Image& image) const;
    /// Those that suit the images together. Empty if all have 8 bits.
    std::optional<Levels> levelsFor(const std::vector<Image>& images,
                                    const std::optional<Bands>& bands) const;

private:
    struct Entry {
        FileStamp stamp;
        ImageInfo inspection;
        bool isCurrent = false;
    };

    std::unordered_map<Path, Entry> m_entries;
    std::atomic<bool> m_hasNews = false;
};

} // namespace headroom
