#include "ui/predict/prediction_results.h"

namespace headroom::ui {
namespace {

void replay(const ResultLog& log, const ResultSelection& selection, const std::string& activity,
            const Monitor& monitor, const FrameReceiver& receive)
{
    ResultFilter filter(selection, receive);
    for (std::size_t index = 0, count = log.size(); index < count; ++index) {
        monitor.advance(
            {activity, static_cast<std::int64_t>(index), static_cast<std::int64_t>(count)});
        filter.add(log.at(index));
    }
    filter.finish();
}

} // namespace

PredictionResults::PredictionResults(Document& document, QObject* parent)
    : QObject(parent),
      m_document(document),
      m_selecting(
          [this](Selected selected) {
              m_selected = std::move(selected.log);
              m_totals = std::move(selected.totals);
              emit changed();
          },
          [this](const QString& message) { emit m_document.problem(message); })
{
    m_poll.setInterval(300);
    connect(&m_poll, &QTimer::timeout, this, &PredictionResults::follow);
    connect(&document, &Document::left, this, &PredictionResults::clear);
    connect(&m_task, &BackgroundTask::runningChanged, this, [this](bool running) {
        if (running)
            return;
        m_poll.stop();
        if (std::exchange(m_isPredicting, false))
            applySelection();
        if (m_next)
            QMetaObject::invokeMethod(this, std::exchange(m_next, {}), Qt::QueuedConnection);
    });
}

void PredictionResults::clear()
{
    m_next = {};
    m_task.requestStop();
    m_selecting.cancel();
    m_model = {};
    m_found = m_selected = nullptr;
    m_size = 0;
    m_totals.reset();
    m_selection.hiddenLabels.clear();
    emit reset();
    emit changed();
}

void PredictionResults::predict(const Path& run, const std::vector<Path>& inputs)
{
    clear();
    if (m_task.isRunning()) {
        m_next = [=, this] { predict(run, inputs); };
        return;
    }
    m_found = std::make_shared<ResultLog>();
    m_isPredicting = true;
    m_poll.start();
    m_task.start([this, run, inputs, log = m_found,
                  session = m_document.predictions()](const Monitor& monitor) {
        const PredictRequest request{
            modelNamedBy(*session, run, monitor), inputs, {leastThreshold}};
        QMetaObject::invokeMethod(this, [this, log, model = request.model.description] {
            if (log == m_found) {
                m_model = model;
                emit reset();
            }
        });
        predictEach(*session, request, monitor, std::bind_front(&ResultLog::append, log));
    });
}

void PredictionResults::follow()
{
    if (m_found && !m_model.name.empty() && std::exchange(m_size, m_found->size()) != m_size)
        emit changed();
}

void PredictionResults::select(ResultSelection selection)
{
    m_selection = std::move(selection);
    applySelection();
}

void PredictionResults::applySelection()
{
    m_selected.reset();
    m_totals.reset();
    follow();
    if (m_size > 0 && !m_isPredicting)
        m_selecting.ask([found = m_found, selection = m_selection](const Monitor& monitor) {
            Selected selected{std::make_shared<ResultLog>()};
            replay(*found, selection, "Counting", monitor, [&selected](const FrameResult& result) {
                selected.log->append(result);
                selected.totals.add(result);
            });
            return selected;
        });
    emit changed();
}

FrameResult PredictionResults::at(std::size_t index) const
{
    if (m_selected && index < m_selected->size())
        return m_selected->at(index);
    FrameResult result = m_found->at(index);
    std::erase_if(result.detections,
                  [this](const Detection& one) { return !m_selection.admits(one); });
    return result;
}

void PredictionResults::save(const ResultDestination& destination)
{
    if (m_task.isRunning() || m_size == 0)
        return;
    m_task.start(
        [destination, found = m_found, selection = m_selection,
         model = m_model](const Monitor& monitor) {
            const std::unique_ptr<ResultWriter> writer = makeResultWriter(destination, model);
            try {
                replay(*found, selection, "Saving", monitor,
                       std::bind_front(&ResultWriter::write, writer.get()));
            } catch (const Error& error) {
                if (error.kind() == Error::Kind::Cancelled)
                    writer->finish();
                throw;
            }
            writer->finish();
        },
        [this, destination] { emit saved(destination.path); });
}

} // namespace headroom::ui

#include "moc_prediction_results.cpp"
