#include "engine/options/option.h"

namespace headroom {

namespace {

std::vector<std::string> modelChoices()
{
    std::vector<std::string> choices{"auto"};
    for (const CatalogueEntry& model : listedModels())
        choices.push_back(model.name);
    return choices;
}

} // namespace

// NOLINTNEXTLINE(readability-function-size): a table, with no logic.
const std::vector<Option>& optionTable()
{
    static const std::vector<Option> table{
        {.key = "task",
         .label = "Task",
         .group = "Model",
         .field = &Settings::task,
         .help = "What the model finds of each object: its upright box alone, or also its mask, "
                 "its keypoints, or its rotated box (oriented). semantic gives each pixel a class "
                 "instead.",
         .choices = {taskNames.begin(), taskNames.end()},
         .advanced = false},
        {.key = "model",
         .label = "Model",
         .group = "Model",
         .field = &Settings::model,
         .help = "The model to train. auto looks at the labelled images, and takes the model "
                 "that suits them best among those that fit in memory.",
         .choices = modelChoices(),
         .advanced = false},
        {.key = "weights",
         .label = "Start from",
         .group = "Model",
         .field = &Settings::weights,
         .help = "The initial weights. auto uses the model's pretrained weights if it has any; "
                 "none starts from random weights; a path names a file of pretrained weights, an "
                 "earlier run, or one of its checkpoints.",
         .choices = {"auto", "pretrained", "none"},
         .acceptsFile = true,
         .advanced = false},
        {.key = "size",
         .label = "Image size",
         .group = "Model",
         .field = &Settings::size,
         .help = "Images are resized so that their longest side has this many pixels.",
         .range = {32, 8192},
         .unit = "px",
         .advanced = false,
         .adjustable = true},
        {.key = "tile",
         .label = "Tiles",
         .group = "Model",
         .field = &Settings::tile,
         .help = "Instead of resizing the images, keep their original resolution and cut them into "
                 "square tiles of this size. Use it for small objects in large images.",
         .range = {64, 8192, true},
         .unit = "px",
         .advanced = false},
        {.key = "fine-level",
         .label = "Fine level",
         .group = "Model",
         .field = &Settings::fineLevel,
         .help =
             "Give an fcos model an additional feature level, at stride 4. It finds tiny objects "
             "better, and takes more time and memory. auto is on if half of the objects are under "
             "8 px after resizing. A run that starts from an earlier one keeps that run's levels.",
         .choices = {"auto", "on", "off"}},
        {.key = "shape-stream",
         .label = "Shape stream",
         .group = "Model",
         .field = &Settings::shapeStream,
         .help = "Give a gated-scnn model its stream for outlines, and the losses that go with it. "
                 "Without it, training takes less time and memory. A run that starts from an "
                 "earlier one keeps that run's choice."},
        {.key = "epochs",
         .label = "Epochs",
         .group = "Schedule",
         .field = &Settings::epochs,
         .help = "The number of passes over the training images. auto is 50, or more if a small "
                 "dataset needs more epochs to reach 400 steps.",
         .range = {1, 100'000},
         .advanced = false},
        {.key = "steps",
         .label = "Steps",
         .group = "Schedule",
         .field = &Settings::steps,
         .help = "The length of the run in optimiser steps. If it is set, it overrides epochs.",
         .range = {1, 1e9}},
        {.key = "batch",
         .label = "Batch",
         .group = "Schedule",
         .field = &Settings::batch,
         .help =
             "Images or tiles per optimiser step. It changes the training result, but has little "
             "effect on the minimum memory that a run needs, which depends on the micro-batch.",
         .range = {1, 4096},
         .unit = "images",
         .advanced = false,
         .adjustable = true},
        {.key = "seed",
         .label = "Seed",
         .group = "Schedule",
         .field = &Settings::seed,
         .help = "The random seed. It determines the random initial weights, the order of the "
                 "images and their augmentation.",
         .range = {0, 2'147'483'647}},
        {.key = "patience",
         .label = "Patience",
         .group = "Schedule",
         .field = &Settings::patience,
         .help = "Early stopping: end the run after this many validations without a better AP, not "
                 "counting the warm-up. 0 turns early stopping off. auto is 20, or 0 if steps is "
                 "set or the val split is too small to give reliable scores.",
         .range = {0, 100'000},
         .unit = "validations"},
        {.key = "validate-every",
         .label = "Validate every",
         .group = "Schedule",
         .field = &Settings::validateEvery,
         .help = "Epochs between validations. A run always ends with a validation. auto is 1, or "
                 "more when epochs is auto and works out at 100 or more.",
         .range = {1, 100'000},
         .unit = "epochs"},
        {.key = "checkpoint-seconds",
         .label = "Save every",
         .group = "Schedule",
         .field = &Settings::checkpointSeconds,
         .help = "Time between checkpoints, besides the one after each validation. 0 saves after "
                 "every step.",
         .range = {0, 120},
         .unit = "s",
         .keepsResult = true},
        {.key = "optimizer",
         .label = "Optimiser",
         .group = "Optimiser",
         .field = &Settings::optimizer,
         .help = "The optimisation algorithm. muon orthogonalises the updates of convolution "
                 "kernels, and leaves the other weights to adamw. sgd uses Nesterov momentum, and "
                 "needs the least memory for its state. auto is muon for the fcos models, and "
                 "adamw for the others.",
         .choices = {"auto", "muon", "adamw", "sgd"}},
        {.key = "learning-rate",
         .label = "Learning rate",
         .group = "Optimiser",
         .field = &Settings::learningRate,
         .help = "The peak learning rate, reached at the end of the warm-up. auto chooses it for "
                 "the model and the optimiser, and scales it with the batch size.",
         .range = {1e-8, 10}},
        {.key = "backbone-rate",
         .label = "Backbone rate",
         .group = "Optimiser",
         .field = &Settings::backboneRate,
         .help = "A pretrained backbone learns at this multiple of the learning rate. auto uses "
                 "the model's own default, which for a ResNet under a new head follows the size of "
                 "its weights.",
         .range = {0, 10}},
        {.key = "weight-decay",
         .label = "Weight decay",
         .group = "Optimiser",
         .field = &Settings::weightDecay,
         .help = "The strength of weight decay. It is not applied to normalisation layers or to "
                 "most biases. auto is 0.05 for adamw and 0.0005 for sgd.",
         .range = {0, 1}},
        {.key = "warmup",
         .label = "Warm-up",
         .group = "Optimiser",
         .field = &Settings::warmup,
         .help = "The fraction of the run over which the learning rate rises to its peak. After "
                 "that it follows a cosine decay.",
         .range = {0, 1}},
        {.key = "clip-norm",
         .label = "Clip gradients at",
         .group = "Optimiser",
         .field = &Settings::clipNorm,
         .help = "A gradient with a larger norm is scaled down to this. 0 turns clipping off.",
         .range = {0, 10'000}},
        {.key = "average",
         .label = "Average weights",
         .group = "Optimiser",
         .field = &Settings::average,
         .help = "Validate and predict with an exponential moving average (EMA) of the weights."},
        {.key = "freeze",
         .label = "Frozen stages",
         .group = "Optimiser",
         .field = &Settings::freeze,
         .help = "How many stages of a pretrained backbone are frozen and not trained: 1 freezes "
                 "the stem, and 5 the whole backbone. auto uses the model's own default.",
         .range = {0, 5}},
        {.key = "augment",
         .label = "Kind of images",
         .group = "Augmentation",
         .field = &Settings::augment,
         .help = "The preset for the augmentation settings that are auto. aerial and microscope "
                 "are for images that have no up or down: they add vertical flips, quarter turns, "
                 "and some change of hue, blur and noise.",
         .choices = {"photo", "aerial", "microscope"},
         .advanced = false},
        {.key = "flip",
         .label = "Flip",
         .group = "Augmentation",
         .field = &Settings::flip,
         .help =
             "The probability of mirroring an image left to right. 0 turns it off. auto is 0.5, or "
             "0 if the labelled objects show that mirroring turns one class into another, or if it "
             "is not known which keypoints change places.",
         .range = {0, 1}},
        {.key = "flip-vertical",
         .label = "Flip vertically",
         .group = "Augmentation",
         .field = &Settings::flipVertical,
         .help = "The probability of mirroring an image top to bottom. auto follows the preset, "
                 "and is 0 if flip is.",
         .range = {0, 1}},
        {.key = "quarter-turn",
         .label = "Quarter turn",
         .group = "Augmentation",
         .field = &Settings::quarterTurn,
         .help = "The probability of turning an image by 90 degrees, to the left or the right. "
                 "Boxes stay exact. auto follows the preset.",
         .range = {0, 1}},
        {.key = "rotate",
         .label = "Rotate",
         .group = "Augmentation",
         .field = &Settings::rotate,
         .help = "Images are randomly rotated by up to this angle, either way. The new box is "
                 "drawn around the object's mask or rotated box if it has one, and otherwise "
                 "around the ellipse within its box. 0 turns it off.",
         .range = {0, 180},
         .unit = "degrees"},
        {.key = "scale",
         .label = "Scale",
         .group = "Augmentation",
         .field = &Settings::scale,
         .help = "Images are randomly enlarged or shrunk by a factor of up to 1 plus this value. 0 "
                 "turns it off.",
         .range = {0, 3}},
        {.key = "crop",
         .label = "Crop",
         .group = "Augmentation",
         .field = &Settings::crop,
         .help = "Shift images randomly and crop whatever falls outside the network's input. When "
                 "off, every image is seen whole."},
        {.key = "colour",
         .label = "Colour",
         .group = "Augmentation",
         .field = &Settings::colour,
         .help = "The strength of random changes to brightness, contrast and saturation. 0 turns "
                 "it off.",
         .range = {0, 0.9}},
        {.key = "hue",
         .label = "Hue",
         .group = "Augmentation",
         .field = &Settings::hue,
         .help = "Hues are randomly shifted by up to this angle on the colour wheel. auto follows "
                 "the preset.",
         .range = {0, 180},
         .unit = "degrees"},
        {.key = "blur",
         .label = "Blur",
         .group = "Augmentation",
         .field = &Settings::blur,
         .help = "The probability of blurring an image slightly. auto follows the preset.",
         .range = {0, 1}},
        {.key = "noise",
         .label = "Noise",
         .group = "Augmentation",
         .field = &Settings::noise,
         .help = "The probability of adding slight Gaussian noise to an image. auto follows the "
                 "preset.",
         .range = {0, 1}},
        {.key = "mosaic",
         .label = "Mosaic",
         .group = "Augmentation",
         .field = &Settings::mosaic,
         .help = "The probability of combining four images into one training sample. Mosaics are "
                 "not used in the last quarter of the run. 0 turns it off.",
         .range = {0, 1}},
        {.key = "multi-scale",
         .label = "Multi-scale",
         .group = "Augmentation",
         .field = &Settings::multiScale,
         .help = "Train each step at a randomly chosen 55, 70, 85 or 100% of the image size. It "
                 "does not apply to tiles. auto is on for yolov3 only.",
         .choices = {"auto", "on", "off"}},
        {.key = "memory",
         .label = "Memory budget",
         .group = "Execution",
         .field = &Settings::memory,
         .help = "The most memory that the run may use on each device. auto is the free memory, "
                 "minus a safety margin.",
         .advanced = false,
         .keepsResult = true,
         .adjustable = true},
        {.key = "device",
         .label = "Device",
         .group = "Execution",
         .field = &Settings::device,
         .help = "Where to train. auto is the GPU with the most free memory, or the CPU if there "
                 "is none. With several devices, each step's micro-batches are divided among them.",
         .choices = {"auto", "cpu"},
         .otherValues = "cuda:N, or a list of one kind such as cuda:0,cuda:1",
         .keepsResult = true},
        {.key = "precision",
         .label = "Precision",
         .group = "Execution",
         .field = &Settings::precision,
         .help = "The number format of the forward and backward passes. auto is fp32 on the CPU, "
                 "and on a GPU the fastest format that passes a self-check and fits in memory.",
         .choices = {"auto", "fp32", "fp16", "bf16"},
         .keepsResult = true},
        {.key = "micro-batch",
         .label = "Micro-batch",
         .group = "Execution",
         .field = &Settings::microBatch,
         .help =
             "How many images go through the network at once. Gradients are accumulated over the "
             "whole batch, so a smaller micro-batch uses less memory and gives the same result.",
         .range = {1, 4096},
         .unit = "images",
         .keepsResult = true,
         .adjustable = true},
        {.key = "recompute",
         .label = "Recompute",
         .group = "Execution",
         .field = &Settings::recompute,
         .help = "Recompute activations in the backward pass instead of storing them (gradient "
                 "checkpointing). This uses less memory but takes longer.",
         .choices = {"auto", "on", "off"},
         .keepsResult = true,
         .adjustable = true},
        {.key = "offload",
         .label = "Offload",
         .group = "Execution",
         .field = &Settings::offload,
         .help = "What to keep in system memory instead of on the GPU: average moves the averaged "
                 "weights, and all moves the optimiser's state too. It has no effect when training "
                 "on the CPU.",
         .choices = {"auto", "off", "average", "all"},
         .keepsResult = true},
        {.key = "threads",
         .label = "Threads",
         .group = "Execution",
         .field = &Settings::threads,
         .help = "The number of CPU threads that run the network. auto is one per core.",
         .range = {1, 1024},
         .keepsResult = true},
        {.key = "loader-threads",
         .label = "Loader threads",
         .group = "Execution",
         .field = &Settings::loaderThreads,
         .help = "The number of threads that decode and augment images.",
         .range = {1, 256},
         .keepsResult = true},
        {.key = "hang-seconds",
         .label = "Restart if stalled for",
         .group = "Execution",
         .field = &Settings::hangSeconds,
         .help = "The training process is restarted if it shows no progress for this long. auto is "
                 "60 seconds, plus 20 times the longer of the longest wait so far and the planned "
                 "time of one pass through the network.",
         .range = {1, 1e6},
         .unit = "s",
         .keepsResult = true},
    };
    return table;
}

} // namespace headroom
