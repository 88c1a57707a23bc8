#include "engine/neural/training/mode_check.h"

#include "engine/core/error.h"
#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/stepping/probe.h"

namespace headroom {
namespace {

bool passesOn(const Model& model, const ProbeConfig& config, const ComputeMode& mode,
              Device& device)
{
    if (mode.precision == Precision::Fp32)
        return true;
    Replica replica(withMemoryFormat(buildProbeModel(config), mode), device);
    const NamedTensors weights = model.state();
    for (const auto& [name, tensor] : replica.model().state()) {
        // A model of COCO's own classes lacks the layers that adapt it to others.
        if (weights.contains(name))
            tensor.detach().copy_(weights.at(name).detach());
    }
    return passesSelfCheck(replica, mode.precision);
}

} // namespace

Profile verifyPrecisionOnWeights(const Profile& profile, const Model& model,
                                 const Hardware& hardware, const EventSink& emit)
{
    ProbeConfig config = profile.config;
    const auto sound = std::ranges::find_if(profile.modes, [&](const ComputeMode& mode) {
        emit(PulseEvent{});
        return passesOn(model, config, mode, *hardware.devices.front());
    });
    hardware.release();
    if (sound == profile.modes.begin())
        return profile;

    const std::string failed = std::format("the precision {} fails its self-check on these weights",
                                           nameOf(profile.mode().precision));
    if (sound == profile.modes.end())
        throw badInput(failed, {}, "set the precision to fp32 (--precision fp32)");
    emit(NoticeEvent{std::format("The run uses {}, since {}.", nameOf(sound->precision), failed)});
    config.precision = sound->precision;
    const auto makeModel = [&] {
        emit(PulseEvent{});
        return buildProbeModel(config);
    };
    Profile other = probe(config, makeModel, hardware);
    other.context = profile.context;
    other.secondsPerDecodedPixel = profile.secondsPerDecodedPixel;
    other.secondsPerPlacedPixel = profile.secondsPerPlacedPixel;
    hardware.release();
    return other;
}

} // namespace headroom
