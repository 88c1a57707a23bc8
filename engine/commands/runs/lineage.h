#pragma once

#include "engine/project/run_folder.h"

// What a run takes from its project after it has started, and what it hands on to a later run. A
// run whose project cannot be found stays as it was frozen.
namespace headroom {

/// The run that `checkpoint` belongs to, if it lies in one.
std::optional<RunFolder> runContaining(const Path& checkpoint);

/// The project that the run was trained on, if it can be found.
std::optional<Path> projectOf(const RunFolder& run);

/// How the labelled images of one split differ between two states of a project.
struct LabelChanges {
    std::size_t added = 0;
    std::size_t removed = 0;
    std::size_t relabelled = 0;
};

LabelChanges labelChangesBetween(const Dataset& before, const Dataset& after, Split split);

/// What a class is called that has since been merged into another.
enum class MergedClassNaming { KeepsItsName, TakesTheOthers };

/// What the checkpoint's classes are called in its run's project today, which is told by their ids.
std::vector<std::string>
currentClassNames(const Path& checkpoint,
                  MergedClassNaming merged = MergedClassNaming::KeepsItsName);

/// The run's frozen labels, with the images where the project has them today.
Dataset labelsOf(const RunFolder& run);
/// Writes `labels` into the run if they say something new of its images' files.
void storeImagePaths(const RunFolder& run, const Dataset& labels);

/// Sets `learnt` on the images outside the train split that the checkpoint, or any run that it goes
/// back to, was trained on, and on the others of their groups.
void markLearnt(Dataset& dataset, const Path& checkpoint);

/// The labelled images that a split's scores leave out for being `learnt`.
std::vector<const Image*> learntImages(const Dataset& dataset, Split split);

/// The sentence that says that so many are left out of a split's scores.
std::string describeLearnt(std::size_t images, Split split);

} // namespace headroom
