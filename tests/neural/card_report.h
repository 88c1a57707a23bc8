#pragma once

#include "engine/neural/device/hardware.h"

// What gpu-check finds out about a card. The tests run a small form of it on the simulated one.
namespace headroom::test {

struct ReportScope {
    /// One of each family and head. The first also shows recovery, the precisions and the speed.
    std::vector<std::string> models{"fcos-resnet18",
                                    "detr-resnet-50",
                                    "dfine-n",
                                    "ssd-mobilenetv1",
                                    "yolov3",
                                    "faster-rcnn-resnet50",
                                    "mask-rcnn-resnet50",
                                    "keypoint-rcnn-resnet50",
                                    "gated-scnn-resnet18"};
    int side = 640;
    int batch = 16;
    std::vector<Bytes> caps{2 * gibibyte, 4 * gibibyte, 8 * gibibyte};
    int steps = 30;
    std::optional<double> pytorchImagesPerSecond; ///< Of the first model, at that side and batch.
    bool segments = true;
};

struct CheckResult {
    std::string check;
    std::string subject;
    std::string outcome = "passed"; ///< Or "failed", or "skipped".
    std::string message;
    std::map<std::string, double> figures;
    /// Where there is a goal beyond being right.
    std::optional<bool> meetsGoal;
};

/// Calls `found` as each check ends. One that throws has failed, and the rest go on.
std::vector<CheckResult> checkCard(const Hardware& hardware, const ReportScope& scope,
                                   const std::function<void(const CheckResult&)>& found);

bool allPassed(const std::vector<CheckResult>& results);

/// Written by hand, as gpu-check may use no library but LibTorch.
std::string reportAsJson(const Hardware& hardware, const std::vector<CheckResult>& results);

} // namespace headroom::test
