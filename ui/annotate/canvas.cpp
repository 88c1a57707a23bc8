#include "ui/annotate/canvas.h"

#include "ui/annotate/box_painter.h"

#include <QKeyEvent>

namespace headroom::ui {
namespace {

/// In the screen's pixels. Less is a click that slipped.
constexpr double leastDrag = 4;
constexpr int largestPicture = 8192;

} // namespace

Canvas::Canvas(ImageEditor& editor, QWidget* parent) : QWidget(parent), m_editor(editor)
{
    setAccessibleName(tr("Image"));
    setMinimumSize(320, 240);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&m_pictures, &PictureCache::loaded, this, &Canvas::showPicture);
    connect(&editor, &ImageEditor::imageChanged, this, [this] {
        m_hasPicture = false;
        m_pictures.dropRequests();
        if (isVisible())
            showPicture();
    });
    connect(&editor, &ImageEditor::changed, this, [this] {
        m_drag.reset();
        m_highlight.reset();
        m_resting = {};
        update();
    });
}

std::optional<Picture> Canvas::pictureOf(const Image& image)
{
    const std::optional<Levels>& levels = m_editor.dataset().levels;
    return m_pictures.get(pictureKey(image.file, levels), [file = image.file, levels] {
        return loadPicture(file, levels, largestPicture);
    });
}

void Canvas::showPicture()
{
    if (m_hasPicture || !m_editor.image())
        return;
    const Picture picture = pictureOf(*m_editor.image()).value_or(Picture());
    m_hasPicture = !picture.image.isNull();
    m_viewport.setImage(picture.image, m_editor.image()->size);
    m_resting = {};
    if (std::exchange(m_problem, picture.problem) != picture.problem || m_hasPicture)
        update();
    if (m_hasPicture)
        emit pictureShown();
}

void Canvas::changeView(const std::function<void(Viewport&)>& change)
{
    change(m_viewport);
    m_resting = {};
    update();
}

void Canvas::armDrawing()
{
    m_drawingArmed = true;
    setCursor(Qt::CrossCursor);
}

void Canvas::cancel()
{
    m_drawingArmed = false;
    if (!std::exchange(m_drag, {}))
        m_editor.select({});
    update();
}

void Canvas::highlight(const Box& box)
{
    showPicture();
    m_highlight = box;
    changeView([&box](Viewport& view) { view.focusOn(box); });
}

void Canvas::resizeEvent(QResizeEvent* /*event*/)
{
    changeView([this](Viewport& view) { view.setArea(size(), devicePixelRatio()); });
}

std::optional<std::pair<std::size_t, ResizeHandle>> Canvas::handleUnder(Point point) const
{
    for (const std::size_t index : m_editor.selection()) {
        if (const ResizeHandle grip =
                handleAt(m_editor.image()->annotations[index].box, point, reach()))
            return std::pair(index, grip);
    }
    return std::nullopt;
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    m_mouse = m_pressedAt = event->position();
    m_hasMoved = false;
    if (event->button() == Qt::LeftButton && m_hasPicture && m_editor.image())
        beginDrag(m_viewport.toImage(event->position()), event->modifiers());
}

void Canvas::beginDrag(Point point, Qt::KeyboardModifiers modifiers)
{
    const bool drawing = std::exchange(m_drawingArmed, false);
    const std::optional<std::size_t> under =
        drawing ? std::nullopt : boxAt(m_editor.image()->annotations, point, reach() / 2);
    const auto held = drawing ? std::nullopt : handleUnder(point);
    Selection selection = m_editor.selection();
    Drag::Kind kind = Drag::Kind::Move;
    if (modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier)) {
        kind = Drag::Kind::Band;
    } else if (held) {
        kind = Drag::Kind::Resize;
        selection = {held->first};
    } else if (!under) {
        kind = Drag::Kind::Draw;
        selection.clear();
    } else if (!selection.contains(*under)) {
        selection = {*under};
    }
    m_editor.select(selection);
    m_drag.emplace(kind, *m_editor.image(), selection, point, held ? held->second : ResizeHandle());
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF by = event->position() - m_mouse.value_or(event->position());
    m_mouse = event->position();
    m_hasMoved = m_hasMoved || (event->position() - m_pressedAt).manhattanLength() >= leastDrag;
    if (event->buttons().testAnyFlags(Qt::MiddleButton | Qt::RightButton))
        changeView([by](Viewport& view) { view.pan(by); });
    else if (m_drag && m_hasMoved)
        m_drag->moveTo(m_viewport.toImage(event->position()));
    else if (m_editor.image())
        updateCursor(m_viewport.toImage(event->position()));
    update();
}

void Canvas::updateCursor(Point point)
{
    using enum Qt::CursorShape;
    if (const auto held = m_drawingArmed ? std::nullopt : handleUnder(point)) {
        const auto [horizontal, vertical] = held->second;
        setCursor(horizontal == 0          ? SizeVerCursor
                  : vertical == 0          ? SizeHorCursor
                  : horizontal == vertical ? SizeFDiagCursor
                                           : SizeBDiagCursor);
    } else {
        setCursor(!m_drawingArmed && boxAt(m_editor.image()->annotations, point, reach() / 2)
                      ? SizeAllCursor
                      : CrossCursor);
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && m_drag)
        finishDrag(*std::exchange(m_drag, {}));
    update();
}

void Canvas::finishDrag(const Drag& drag)
{
    const Image& image = *m_editor.image();
    const Point start = m_viewport.toImage(m_pressedAt);
    const Box span = drag.span();
    if (drag.kind() == Drag::Kind::Band) {
        Selection selection = m_editor.selection();
        if (const auto under = boxAt(image.annotations, start, reach() / 2);
            !m_hasMoved && under && selection.erase(*under) == 0)
            selection.insert(*under);
        for (std::size_t index = 0; index < image.annotations.size(); ++index) {
            if (intersection(image.annotations[index].box, span).area() > 0)
                selection.insert(index);
        }
        m_editor.select(selection);
    } else if (drag.kind() != Drag::Kind::Draw) {
        m_editor.replaceBoxes(
            drag.kind() == Drag::Kind::Move ? tr("Move boxes") : tr("Resize a box"), drag.boxes());
    } else if (std::min(span.width, span.height) * m_viewport.zoom() >= leastDrag) {
        m_editor.addBox(span);
    } else {
        const auto shown = std::span(image.suggestions).first(m_editor.shownSuggestions());
        if (const auto under = std::ranges::find_if(
                shown, [&](const Suggestion& one) { return touches(one.box, start, 0); });
            under != shown.end())
            m_editor.chooseSuggestion(static_cast<std::size_t>(under - shown.begin()));
    }
}

void Canvas::wheelEvent(QWheelEvent* event)
{
    changeView([event](Viewport& view) {
        view.zoomAt(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
    });
}

void Canvas::keyPressEvent(QKeyEvent* event)
{
    const auto axis = [key = event->key()](Qt::Key less, Qt::Key more) {
        return key == less ? -1 : key == more ? 1 : 0;
    };
    const QPointF by = QPointF(axis(Qt::Key_Left, Qt::Key_Right), axis(Qt::Key_Up, Qt::Key_Down)) *
                       (event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1);
    if (by.isNull())
        QWidget::keyPressEvent(event);
    else if (m_editor.selection().empty())
        changeView([by](Viewport& view) { view.pan(-40 * by); });
    else
        m_editor.nudge({by.x(), by.y()}, event->modifiers().testFlag(Qt::ControlModifier));
}

void Canvas::leaveEvent(QEvent* /*event*/)
{
    m_mouse.reset();
    update();
}

void Canvas::paintEvent(QPaintEvent* /*event*/)
{
    showPicture();
    if (!m_editor.image() || !m_hasPicture) {
        QPainter painter(this);
        painter.fillRect(rect(), Viewport::ground);
        painter.setPen(Qt::lightGray);
        painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                         m_editor.image() ? m_problem : m_hint);
        return;
    }
    if (m_resting.isNull() || m_resting.devicePixelRatio() != devicePixelRatio()) {
        m_viewport.setArea(size(), devicePixelRatio());
        m_resting = m_viewport.backdrop();
        BoxPainter(&m_resting, rect(), m_editor, m_viewport.transform()).paintResting();
    }
    QPainter(this).drawImage(0, 0, m_resting);
    BoxPainter painter(this, rect(), m_editor, m_viewport.transform());
    painter.paintMoving(m_drag);
    if (m_highlight)
        painter.paintHighlight(*m_highlight);
    if (m_mouse)
        painter.paintCrosshair(*m_mouse);
}

} // namespace headroom::ui
