// test-gpu [REPORT [PYTORCH [MODEL...]]] checks the CUDA back end on the first card, and writes a
// JSON report. PYTORCH is a file with PyTorch's images per second. Exits with 77, "skipped", if
// there is no card.

#include "engine/core/error.h"
#include "tests/neural/card_report.h"

#include <fstream>
#include <iostream>

using namespace headroom;
using namespace headroom::test;

int main(int argc, char* argv[])
{
    Hardware hardware;
    try {
        hardware = Hardware::open({DeviceId::cuda(0)});
    } catch (const std::exception& exception) {
        std::cout << "SKIP " << Error::from(exception).what() << '\n';
        return 77;
    }

    ReportScope scope;
    if (argc > 3)
        scope.models.assign(argv + 3, argv + argc);
    if (double speed = 0; argc > 2 && std::ifstream(argv[2]) >> speed)
        scope.pytorchImagesPerSecond = speed;
    const std::vector<CheckResult> results =
        checkCard(hardware, scope, [](const CheckResult& result) {
            std::cout << std::format("{}: {} {} {}\n", result.outcome, result.subject, result.check,
                                     result.message);
            for (const auto& [name, figure] : result.figures)
                std::cout << std::format("    {} {:.4g}\n", name, figure);
            std::cout.flush();
        });

    const char* file = argc > 1 ? argv[1] : "gpu-check.json";
    const bool written =
        (std::ofstream(file) << reportAsJson(hardware, results) << std::flush).good();
    std::cout << (written ? "The report is in " : "Cannot write ") << file << '\n';
    return written && allPassed(results) ? 0 : 1;
}
