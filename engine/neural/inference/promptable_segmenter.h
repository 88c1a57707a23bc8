#pragma once

#include "engine/imaging/fingerprinting.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"
#include "engine/neural/device/hardware.h"
#include "engine/neural/models/sam/sam.h"

#include <list>

namespace headroom {

/// Answers `SegmentJob`s, and keeps the model and the latest images' encodings between them.
class PromptableSegmenter {
public:
    /// On the first of the devices, within the job's budget and what is free.
    void run(const SegmentJob& job, const Hardware& hardware, const EventSink& sink,
             const std::function<bool()>& stopRequested);

private:
    using Key = std::tuple<Path, FileStamp, std::optional<Box>, PixelMapping>;

    struct Entry {
        Key key;
        Size size;
        Box window;
        sam::Encoding encoding;
        std::optional<sam::PreparedImage> prepared;
    };

    void load(const Path& weights, torch::Device device);
    /// Its encoding may only have begun. Throws bad input if the image cannot be read.
    Entry& entryFor(const PromptedImage& image, const PixelMapping& mapping, torch::Device device);
    /// Empty if it was stopped.
    std::optional<DetectionsEvent> answer(Entry& entry, std::span<const Prompt> prompts,
                                          const std::function<bool()>& goesOn) const;

    Path m_weights;
    std::shared_ptr<sam::Sam> m_model;
    std::list<Entry> m_entries; ///< The latest first.
};

} // namespace headroom
