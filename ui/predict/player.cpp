#include "ui/predict/player.h"

#include "engine/imaging/video_stream.h"
#include "ui/predict/frame_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"
#include "ui/widgets/picture.h"

#include <QSlider>
#include <QTime>

namespace headroom::ui {

/// Decodes pictures, and keeps the latest video open.
class Player::Source {
public:
    QImage pictureOf(const FrameResult& result, const PixelMapping& mapping)
    {
        constexpr int largestPicture = 4096;
        if (!result.frame)
            return loadPicture(result.file, mapping, largestPicture);
        if (!m_video || m_file != result.file)
            m_video.emplace(result.file, VideoReader::Seeking::Quick);
        m_file = result.file;
        const std::optional<VideoFrame> frame = m_video->frameAt(*result.frame);
        if (!frame)
            throw badInput("this frame cannot be decoded", result.file);
        return toPicture(frame->rgb);
    }

private:
    Path m_file;
    std::optional<VideoReader> m_video;
};

Player::Player(const Document& document, const PredictionResults& results, QWidget* page)
    : m_document(document),
      m_results(results),
      m_view(new FrameView),
      m_slider(new QSlider(Qt::Horizontal)),
      m_caption(shrinkable(quietLabel())),
      m_source(std::make_shared<Source>())
{
    setFocusProxy(m_view);
    m_slider->setObjectName("position");
    m_slider->setAccessibleName(tr("Position"));
    m_slider->setRange(0, 0);
    m_slider->setFocusPolicy(Qt::TabFocus);
    const auto stepper = [this](int by) {
        return [this, by] {
            setPlaying(false);
            m_slider->setValue(m_slider->value() + by);
        };
    };
    QAction* previous = action(page, tr("‹ Previous"), {tr("A")}, stepper(-1));
    QAction* next = action(page, tr("Next ›"), {tr("D")}, stepper(1));
    m_play =
        action(page, tr("Play"), {Qt::Key_Space}, [this] { setPlaying(!m_ticker.isActive()); });
    m_play->setCheckable(true);
    setLayout(column({{m_view, 1},
                      row({buttonFor(previous),
                           buttonFor(m_play),
                           buttonFor(next),
                           {m_slider, 3},
                           {m_caption, 2}})}));

    m_ticker.setInterval(10);
    connect(&m_ticker, &QTimer::timeout, this, &Player::advance);
    connect(m_slider, &QSlider::sliderPressed, this, [this] { setPlaying(false); });
    connect(m_slider, &QSlider::valueChanged, this, &Player::load);
    connect(&m_loader, &BackgroundTask::runningChanged, this, &Player::load, Qt::QueuedConnection);
    connect(&results, &PredictionResults::changed, this, &Player::followResults);
    connect(&results, &PredictionResults::reset, this, [this] {
        ++m_resets;
        m_loaded.reset();
        m_caption->clear();
        setPlaying(false);
    });
    followResults();
}

std::size_t Player::position() const
{
    return static_cast<std::size_t>(m_slider->value());
}

void Player::showAt(std::size_t index)
{
    setPlaying(false);
    m_slider->setValue(static_cast<int>(index));
}

void Player::setHint(const QString& hint)
{
    m_view->setHint(hint);
}

void Player::followResults()
{
    m_slider->setMaximum(std::max(static_cast<int>(m_results.size()) - 1, 0));
    m_play->setEnabled(m_results.size() > 1);
    present();
    load();
}

void Player::setPlaying(bool playing)
{
    m_play->setChecked(playing);
    if (!playing) {
        m_ticker.stop();
        return;
    }
    if (m_slider->value() == m_slider->maximum())
        m_slider->setValue(0);
    m_playedFrom = m_slider->value();
    m_clock.start();
    m_ticker.start();
}

void Player::advance()
{
    // By the clock, so that a slow machine skips frames rather than fall behind.
    const double stated = m_results.at(position()).framesPerSecond;
    const int due = m_playedFrom + static_cast<int>(static_cast<double>(m_clock.elapsed()) / 1000 *
                                                    (stated > 0 ? stated : 1.5));
    m_slider->setValue(due);
    if (due > m_slider->maximum())
        setPlaying(false);
}

void Player::load()
{
    const std::size_t wanted = position();
    if (m_loader.isRunning() || wanted >= m_results.size() || m_loaded == wanted)
        return;
    const auto picture = std::make_shared<std::pair<QImage, QString>>();
    m_loader.start(
        [picture, source = m_source, result = m_results.at(wanted),
         mapping = m_results.model().mapping](const Monitor&) {
            try {
                picture->first = source->pictureOf(result, mapping);
            } catch (const std::exception& exception) {
                picture->second = engineText(exception);
            }
        },
        [this, picture, wanted, resets = m_resets] {
            if (resets != m_resets)
                return;
            std::tie(m_picture, m_problem) = *picture;
            m_loaded = wanted;
            present();
            emit moved();
        });
}

void Player::present()
{
    constexpr std::size_t mostCaptions = 40;
    if (!m_loaded || *m_loaded >= m_results.size())
        return;
    const FrameResult result = m_results.at(*m_loaded);
    const ModelDescription& model = m_results.model();
    std::vector<Outline> outlines;
    for (std::size_t index = result.detections.size(); index-- > 0;) { // The best goes on top.
        const auto& [shape, label, score] = result.detections[index];
        const std::string& name = model.classes.at(static_cast<std::size_t>(label));
        const QString detail = result.trackIds.empty() ? QString("%L1").arg(score, 0, 'f', 2)
                                                       : QString("#%1").arg(result.trackIds[index]);
        outlines.push_back(
            {shape, m_document.colourNamed(name, label),
             result.detections.size() <= mostCaptions ? toQString(name) + ' ' + detail : QString(),
             Qt::SolidLine, edgesOf(model.skeletons, label)});
    }
    if (m_picture.isNull())
        m_view->setHint(m_problem);
    else
        m_view->setFrame(m_picture, result.size, std::move(outlines));
    const QString time = QTime(0, 0).addMSecs(qRound(1000 * result.seconds)).toString("h:mm:ss");
    m_caption->setText(
        result.frame
            ? tr("Frame %L1  ·  %2  ·  %3").arg(*result.frame).arg(time, pathToQString(result.name))
            : tr("%L1 of %L2  ·  %3")
                  .arg(*m_loaded + 1)
                  .arg(m_results.size())
                  .arg(pathToQString(result.name)));
}

} // namespace headroom::ui

#include "moc_player.cpp"
