#pragma once

#include "engine/imaging/sample_images.h"
#include "tests/support/cli.h"
#include "tests/support/fixtures.h"

// Pictures with label files, and projects that are made and looked at from outside the engine.
namespace headroom::test {

/// One of the sample's, at a quarter of its size.
SampleScene smallScene(int index);

/// Writes `stem` with that extension, and a VOC file beside it. Returns the picture's path.
Path writeLabelled(const Scratch& scratch, const std::string& stem, const SampleScene& scene,
                   const char* extension = ".png");

/// Imports small scenes from `set/train/N.png` and `set/val/N.png`, and returns the project.
Path importScenes(const Scratch& scratch, int trainImages = 12, int valImages = 3);

/// The words for a brief run of the smallest model.
Words briefTraining(const Path& project, const Path& run, const char* steps = "4");

/// By each image's file name.
std::map<std::string, std::string> splitsOf(const Path& project);

/// Gives every image of the project the same suggestions.
void suggestEverywhere(const Path& project, const std::vector<Suggestion>& suggestions);

/// Overwrites a stretch in the middle of the file with zeros.
void zeroSomeOf(const Path& file);

} // namespace headroom::test
