#pragma once

#include "engine/formats/label_format.h"
#include "engine/formats/placement.h"

#include <deque>

namespace headroom {

/// What one label file says or, where there is a file per image, one folder of them.
struct LabelBatch {
    const LabelFormat* format = nullptr;
    Path place;
    std::vector<ClassList> classLists;
    std::vector<PlacedImage> placedImages;
    std::vector<Problem> problems;
};

/// Batches that belong together: splits of one dataset, or the same boxes in several formats.
class LabelSet {
public:
    /// Leaves out the batches with no reading. They must outlive the result.
    static std::vector<LabelSet> groupBatches(std::deque<LabelBatch>& batches);

    const LabelFormat& format() const { return *m_batches.front()->format; }
    const std::vector<LabelBatch*>& batches() const { return m_batches; }

    /// Such as "VOC in labels/old: 100 images, 273 boxes", with places relative to `root`.
    std::string describe(const Path& root) const;

    /// One reading per image, in the order of the files. Adds what is wrong with those, and where
    /// others disagree with them, to `problems`.
    std::vector<PlacedImage*> resolveConflicts(std::vector<Problem>& problems) const;

private:
    bool accepts(const LabelBatch& batch) const;
    void add(LabelBatch& batch);

    std::vector<LabelBatch*> m_batches;
    std::unordered_map<Path, PlacedImage*> m_best;
};

} // namespace headroom
