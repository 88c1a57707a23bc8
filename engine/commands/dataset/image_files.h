#pragma once

#include "engine/dataset/problem.h"
#include "engine/imaging/inspector.h"

#include <span>

// Keeping labels and the files of their pictures together. An image is lost if its file is missing,
// is damaged, or holds another picture than the one that was added.
namespace headroom {

/// Notes what each image shows that an earlier release added, and groups the images anew. Quick if
/// there is none.
void identifyImages(const Path& project, const Monitor& monitor);

std::vector<Problem> findUnusableImages(std::span<const Image* const> images,
                                        ImageInspector& inspector, const Monitor& monitor);

/// The error for work that cannot do without them, with the remedies. There must be some.
Error unusableImagesError(const std::vector<Problem>& lost);

/// Takes the lost ones out of `images`, with a notice for each, and returns them. Throws if they
/// are many.
std::vector<Problem> leaveOutLost(std::vector<const Image*>& images, const Monitor& monitor);

struct RelinkResult {
    std::size_t found = 0;
    std::size_t missing = 0;
};

/// Looks in `folder` for the lost images of a project and of its runs, or of one run. A file is
/// taken if it holds the same picture, whatever its name. Throws if none is found.
RelinkResult relinkImages(const Path& projectOrRun, const Path& folder, const Monitor& monitor);

/// Has the labels go with the pictures that the files hold now, where those have the same size.
/// Returns how many had changed.
std::size_t keepLabelsOfChangedImages(const Path& project, const Monitor& monitor);

} // namespace headroom
