// Checks the CUDA back end on a real card. Exits with 77, "skipped", where there is none.

#include "engine/core/error.h"
#include "engine/neural/stepping/device_checks.h"
#include "engine/neural/stepping/probe.h"

#include <iostream>

using namespace headroom;

namespace {

bool passes(const std::string& name, const std::function<std::string()>& check)
{
    try {
        const std::string measured = check();
        std::cout << "PASS " << name << ": " << measured << '\n' << std::flush;
        return true;
    } catch (const std::exception& exception) {
        std::cout << "FAIL " << name << ": " << exception.what() << '\n' << std::flush;
        return false;
    }
}

bool passesAll(const Hardware& hardware, Subject subject)
{
    constexpr int side = 512;
    const auto profileIn = [&](const std::string& precision) {
        subject.precision = precision;
        Profile profile = probe(subject, std::bind_front(buildSubject, subject), hardware);
        std::cout << std::format("{} in {}: context {}, {:.0f} images/s forecast\n", subject.model,
                                 profile.precision, formatBytes(profile.context),
                                 8 / profile.plain.seconds.at(std::int64_t{8} * side * side));
        // The card was opened before its kernels were loaded, and counts the context of then.
        hardware.release();
        profile.context = hardware.used();
        return profile;
    };
    bool all = passes("cap", [&] { return checkCap(hardware); });
    all &= passes("forecasts in fp32",
                  [&] { return checkForecasts(hardware, profileIn("fp32"), side); });
    all &= passes("forecasts in the card's own precision",
                  [&] { return checkForecasts(hardware, profileIn("auto"), side); });
    all &= passes("recovery", [&] { return checkRecovery(hardware, profileIn("fp32"), side); });
    for (const std::string& precision : hardware.devices.front()->fastPrecisions())
        all &= passes(precision,
                      [&] { return checkPrecision(hardware, subject, precision, side, 30); });
    return all;
}

} // namespace

int main(int argc, char* argv[])
{
    const std::string device = argc > 1 ? argv[1] : "cuda:0";
    Hardware hardware;
    try {
        hardware = Hardware::open({device});
    } catch (const std::exception& exception) {
        std::cout << "SKIP " << Error::from(exception).what() << '\n';
        return 77;
    }
    return passesAll(hardware, {.model = "fcos-resnet18", .devices = {device}}) ? 0 : 1;
}
