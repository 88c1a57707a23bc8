#include "engine/core/random.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/fcos/fcos_head.h"
#include "engine/neural/models/feature_pyramid.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"
#include "tests/neural/tensors.h"

#include <c10/core/CPUAllocator.h>
#include <torch/csrc/autograd/graph_task.h>

#include <iostream>

namespace headroom::test {
namespace {

using namespace fcos;

const std::vector<std::string> phases{"forward", "loss",       "backward",
                                      "update",  "prediction", "saving"};

/// While it lives, counts allocations by phase, and fails the chosen one.
class Injector : public c10::Allocator {
public:
    explicit Injector(std::string phase = {}, std::size_t number = 0)
        : m_phase(std::move(phase)), m_number(number)
    {
        c10::SetCPUAllocator(this);
    }

    ~Injector() override
    {
        c10::SetCPUAllocator(m_inner);
        at::removeCallback(m_callback);
    }

    c10::DataPtr allocate(std::size_t size) override
    {
        const std::scoped_lock lock(m_mutex);
        const std::string phase = currentPhase();
        if (size == 0 || counts[phase]++ != m_number || phase != m_phase)
            return m_inner->allocate(size);
        if (m_number % 2 == 0)
            throw std::bad_alloc();
        C10_THROW_ERROR(OutOfMemoryError, "injected");
    }

    c10::DeleterFnPtr raw_deleter() const override { return m_inner->raw_deleter(); }
    void copy_data(void* to, const void* from, std::size_t size) const override
    {
        default_copy_data(to, from, size);
    }

    std::map<std::string, std::size_t> counts;

private:
    static std::string& scope()
    {
        static std::string name;
        return name;
    }

    static std::string currentPhase()
    {
        if (!scope().empty())
            return scope();
        return torch::autograd::get_current_graph_task_id() >= 0 ? "backward" : "forward";
    }

    std::mutex m_mutex;
    std::string m_phase;
    std::size_t m_number;
    c10::Allocator* m_inner = c10::GetCPUAllocator();
    at::CallbackHandle m_callback = at::addThreadLocalCallback(
        at::RecordFunctionCallback(
            [](const at::RecordFunction& call) {
                scope() = call.name();
                return std::unique_ptr<at::ObserverContext>();
            },
            [](const at::RecordFunction&, at::ObserverContext*) { scope().clear(); })
            .scopes({at::RecordScope::USER_SCOPE}));
};

/// No narrower: with 8 channels, oneDNN's backward pass corrupts the heap on AVX-512.
std::shared_ptr<Model> tinyDetector()
{
    torch::manual_seed(1);
    const auto backbone = resNet({.blocks = {1, 1, 1, 1}, .width = 16}, Norm::Group, 8);
    return std::make_shared<Detector>(
        backbone, std::make_shared<FeaturePyramid>(backbone->featureChannels(), PyramidDesign{16}),
        std::make_shared<FcosHead>(FcosDesign{.width = 16, .depth = 1}, 3));
}

struct Outcome {
    Tensor state;
    Bytes leftOver = 0;
    std::size_t recoveries = 0;
    std::map<std::string, std::size_t> allocations;
};

/// Two steps, a validation and its saves.
Outcome trainWithFault(const Hardware& hardware, const Profile& profile,
                       const std::string& phase = {}, std::size_t number = 0)
{
    Outcome outcome;
    const auto tensorBytes = [&] {
        return hardware.host->tensorBytes() + hardware.devices.front()->tensorBytes();
    };
    const Bytes before = tensorBytes();
    {
        Rig rig({.size = 64,
                 .steps = 2,
                 .batch = 4,
                 .validateEvery = 9,
                 .optimizer = number % 3 == 0 ? "sgd" : "muon",
                 .offload = "all"});
        std::optional<Injector> injector;
        rig.onEvent = [&](const Event& event) {
            if (std::holds_alternative<StartEvent>(event))
                injector.emplace(phase, number);
        };
        expect(rig.train(tinyDetector, hardware, profile).status == RunStatus::Finished);
        outcome = {.recoveries = rig.all<RecoveryEvent>().size(), .allocations = injector->counts};
        injector.reset();
        expect(rig.happenedAt<StepEvent>({1, 2}) && rig.happenedAt<ValidationEvent>({2}));

        SafetensorsReader file(rig.run.lastCheckpoint());
        expect(readCheckpoint(file, *rig.learner).updates == 2);
        outcome.state = torch::cat({flattened(rig.learner->model().trainable()),
                                    flattened(rig.learner->average().state()),
                                    flattened(rig.learner->optimizer().state())});
    }
    const auto own = static_cast<Bytes>(outcome.state.nbytes());
    outcome.leftOver =
        tensorBytes() - before - (hardware.host == hardware.devices.front() ? 2 * own : own);
    return outcome;
}

void expectFaultsToChangeNothing(const Hardware& hardware, int points)
{
    const Profile profile = probe({}, tinyDetector, hardware);
    const std::array references{trainWithFault(hardware, profile, {}, 0),
                                trainWithFault(hardware, profile, {}, 1)};
    Random random{points};
    double worst = 0;
    for (int point = 0; point < points; ++point) {
        const std::string& phase = phases[static_cast<std::size_t>(point) % phases.size()];
        const std::size_t number = random.index(
            std::min(references[0].allocations.at(phase), references[1].allocations.at(phase)));
        const Outcome outcome = trainWithFault(hardware, profile, phase, number);
        const double error =
            relativeError(outcome.state, references.at(number % 3 == 0 ? 0 : 1).state);
        expect(outcome.recoveries == 1 && outcome.leftOver == 0 && error < 1e-4,
               std::format("at allocation {} in {}: {} recoveries, {} bytes leaked, error {}",
                           number, phase, outcome.recoveries, outcome.leftOver, error));
        worst = std::max(worst, error);
    }
    std::cout << std::format("{} injected failures: state within {:.1e}\n", points, worst);
}

void failuresOnTheCpuChangeNothing()
{
    expectFaultsToChangeNothing(Hardware::open({DeviceId::cpu()}), 140);
}

void failuresOnACardChangeNothing()
{
    expectFaultsToChangeNothing(SimulatedMachine(), 60);
}

void anUpdateFailsBeforeItMovesAnything()
{
    const Hardware hardware = Hardware::open({DeviceId::cpu()});
    Learner learner(tinyDetector, hardware, {.clipNorm = 0.01});
    const Gradient gradient = learner.computeGradient(syntheticBatch({64, 64}, 2, 3), {});
    const auto state = [&] {
        return torch::cat(
            {flattened(learner.model().state()), flattened(learner.optimizer().state())});
    };
    const Tensor before = state();
    for (std::size_t number = 0;; ++number) {
        try {
            const Injector injector("update", number);
            learner.commit(gradient, 1e-3, 1);
            expect(number > 0);
            break;
        } catch (const std::exception& exception) {
            expect(faultOf(exception) == Fault::OutOfMemory && state().equal(before),
                   std::to_string(number));
        }
    }
    expect(!state().equal(before));
}

void faultsAreToldApart()
{
    const auto ofText = [](const char* text) { return faultOf(std::runtime_error(text)); };
    const auto ofCode = [](int code) {
        return faultOf(c10::AcceleratorError({"f", "f.cpp", 1}, code, "CUDA error"));
    };
    for (const char* text :
         {"CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
          "cuDNN error: CUDNN_STATUS_ALLOC_FAILED",
          "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"})
        expect(ofText(text) == Fault::OutOfMemory, text);
    expect(ofText("GET was unable to find an engine to execute this computation") ==
           Fault::PerhapsMemory);
    expect(ofText("size mismatch\nframe #1: ON_ALLOC_FAILED()") == Fault::Other);
    expect(ofCode(2) == Fault::OutOfMemory && ofCode(209) == Fault::Other &&
           ofCode(35) == Fault::Other);
    for (const int code : {700, 702, 710, 714, 719, 999})
        expect(ofCode(code) == Fault::DeviceLost);
    expect(faultOf(badInput("cannot read", "error: out of memory.png")) == Fault::Other);
}

void onlyMemoryFaultsAreRetried()
{
    const Hardware hardware = Hardware::open({DeviceId::cpu()});
    const auto triesAndKind = [&](const auto& exception) {
        BudgetEnforcer enforcer(
            {{{}, {.canvas = {64, 64}}, {}}, hardware.supply()}, hardware, [](const Plan&) {},
            [](const Event&) {});
        int tries = 0;
        try {
            enforcer.attempt(1, "a test", [&] {
                ++tries;
                throw std::remove_cvref_t<decltype(exception)>(exception);
            });
        } catch (const std::exception& thrown) {
            return std::pair(tries, errorFrom(thrown).kind());
        }
        return std::pair(0, Error::Kind::Failed);
    };
    expect(triesAndKind(std::runtime_error("size mismatch")) == std::pair(1, Error::Kind::Failed));
    expect(triesAndKind(std::runtime_error("Unable to find an engine")) ==
           std::pair(2, Error::Kind::Failed));
    expect(triesAndKind(c10::AcceleratorError({"f", "f.cpp", 1}, 700, "illegal address")) ==
           std::pair(1, Error::Kind::WorkerLost));
}

} // namespace

std::vector<Case> faultCases()
{
    return {{"failures on the CPU change nothing", failuresOnTheCpuChangeNothing},
            {"failures on a card change nothing", failuresOnACardChangeNothing},
            {"an update fails before it moves anything", anUpdateFailsBeforeItMovesAnything},
            {"faults are told apart", faultsAreToldApart},
            {"only memory faults are retried", onlyMemoryFaultsAreRetried}};
}

} // namespace headroom::test
