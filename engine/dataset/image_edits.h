#pragma once

#include "engine/dataset/edit.h"

#include <map>
#include <set>
#include <span>

// An image that one of these labels for the first time joins a split. No other image moves.
namespace headroom {

/// Gives ids to `images` from `freeId` on, and leaves out the files that the dataset has. It takes
/// `levels` unless it has some. Images that are like the new ones get new groups.
Edit addImages(const Dataset& dataset, ImageId freeId, std::vector<Image> images,
               const std::optional<Levels>& levels = {});
/// Says what those images show, which may change any image's group.
Edit setFingerprints(const Dataset& dataset, const std::map<ImageId, Fingerprint>& fingerprints);
Edit removeImages(const Dataset& dataset, std::span<const ImageId> ids);
/// Their copies go with them, unless those are a large part of the dataset.
Edit assignSplit(const Dataset& dataset, std::span<const ImageId> ids, Split split);

/// Objects are told apart by their ids, and new ones have none yet. An image that loses its last
/// object is "not labelled yet" again.
Edit setObjects(const Dataset& dataset, ImageId id, std::vector<Annotation> annotations);
/// The same for several images.
Edit setObjects(const Dataset& dataset, const std::map<ImageId, std::vector<Annotation>>& objects);
/// Drops the image's boxes and suggestions, and has it trained on as background.
Edit markEmpty(const Dataset& dataset, ImageId id);
/// Finishes the images: it accepts the suggestions that reach `threshold` and drops the rest, and
/// all that is then not labelled counts as background.
Edit markReviewed(const Dataset& dataset, std::span<const ImageId> ids,
                  double threshold = doubtfulScore);
Edit markNotReviewed(const Dataset& dataset, std::span<const ImageId> ids);

/// Replaces those images' suggestions. Leaves out any that repeats a label or whose class is gone.
Edit setSuggestions(const Dataset& dataset,
                    const std::map<ImageId, std::vector<Suggestion>>& suggestions);

/// Replaces only the masks that are suggested for those images' labels.
Edit setSuggestedMasks(const Dataset& dataset,
                       const std::map<ImageId, std::vector<Suggestion>>& masks);

enum class Decision { Accept, Reject };
/// On the suggestions at those places in their images' lists. A rejection is remembered.
Edit decideOn(const Dataset& dataset, const std::map<ImageId, std::set<std::size_t>>& places,
              Decision decision);
/// Accepts the suggestions that reach `threshold`. Of the others, the doubtful ones stay.
Edit acceptSuggestions(const Dataset& dataset, std::span<const ImageId> ids, double threshold);
/// The same where nobody looks at the images. A model must not be scored on its own output, so
/// they start no new part of a val split that the dataset has.
Edit acceptSuggestionsUnseen(const Dataset& dataset, std::span<const ImageId> ids,
                             double threshold);
Edit rejectSuggestions(const Dataset& dataset, std::span<const ImageId> ids);

/// How unsure the model was of an image: each suggestion adds 1 at a score of a half, and nothing
/// at 0 or 1.
double uncertaintyOf(const Image& image);

} // namespace headroom
