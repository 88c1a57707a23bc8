#pragma once

#include "engine/dataset/edit.h"
#include "engine/dataset/relabelling.h"
#include "engine/dataset/splits.h"

#include <unordered_set>

// Bringing an imported dataset into a project's.

namespace headroom {

/// What becomes of the labels that an image has already, where the imported ones differ.
enum class ExistingLabels { Keep, Replace };

struct MergeOptions {
    ExistingLabels existing = ExistingLabels::Keep;
    /// Labels, in the incoming classes, that an earlier import may have given an image by
    /// mistake. If the image has exactly these, they are replaced.
    std::unordered_map<Path, std::vector<Annotation>> misreadings;
    /// Images that had no label file. That is no reason to take labels away.
    std::unordered_set<Path> assumedEmpty;
    /// An image whose labels are replaced takes the incoming split, rather than keep its own.
    bool movesImages = false;
};

struct Merge {
    Edit edit;                ///< To the classes, and to the images that are there.
    std::vector<Image> added; ///< Apart from the edit, which would hold a large import twice over.

    std::vector<Path> images; ///< New, or with new labels.
    std::size_t boxes = 0;    ///< In those.
    std::vector<LabelChange> changes;
    std::vector<Path> conflicts; ///< The project has other labels for these, and keeps its own.
    std::vector<std::string> renumbered; ///< Such as "'dog' from 1 to 3".
    ValSplitResult valCut;
    bool hasTrainImages = false; ///< The project as a whole, afterwards.

    /// With the added images.
    Edit wholeEdit() const;
};

/// Classes merge by name, keypoints by name and images by path. Objects that both have gain the
/// parts and attributes that only the incoming ones bring. New labelled images are given a split.
Merge mergeInto(const Dataset& existing, FreeIds free, Dataset incoming, MergeOptions options);

} // namespace headroom
