#pragma once

#include "engine/commands/prediction/prediction_session.h"
#include "engine/dataset/edit.h"

// Outlining what is pointed at, with SAM 2.1.
namespace headroom {

/// With no images yet. It downloads the weights if need be.
SegmentJob segmentJob(PredictionSession& session, const PixelMapping& mapping,
                      const PredictionResources& resources, const Monitor& monitor);

/// A mask for each prompt, with the model's estimate of its IoU as the score. A mask may be empty.
/// Throws if the image cannot be read.
DetectionsEvent segmentImage(PredictionSession& session, const PromptedImage& image,
                             const PixelMapping& mapping, const Monitor& monitor,
                             const PredictionResources& resources = {});

/// The part of a large image to encode, so that `region` is seen at a high enough resolution.
/// Nearby regions get the same one. Empty if the whole image will do.
std::optional<Box> windowAround(const Box& region, Size image);

/// A mask within each of the boxes, which may be empty.
std::vector<Detection> masksInBoxes(PredictionSession& session, SegmentJob job, const Path& file,
                                    Size size, const std::vector<Box>& boxes,
                                    const Monitor& monitor);

/// For `setSuggestedMasks`: a mask for each object that has only a box. If it is cancelled, it
/// returns the images that are done, unless there are none.
std::map<ImageId, std::vector<Suggestion>> suggestMasks(PredictionSession& session,
                                                        const std::vector<Image>& images,
                                                        const PixelMapping& mapping,
                                                        const Monitor& monitor,
                                                        const PredictionResources& resources = {});

} // namespace headroom
