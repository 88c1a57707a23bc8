#include "ui/annotate/annotate_page.h"

#include "engine/dataset/track_edits.h"
#include "ui/annotate/canvas.h"
#include "ui/annotate/key_sheet.h"
#include "ui/annotate/object_actions.h"
#include "ui/annotate/object_list.h"
#include "ui/annotate/suggestion_panel.h"
#include "ui/annotate/tool_box.h"
#include "ui/dataset/class_panel.h"
#include "ui/widgets/controls.h"

#include <QMenu>
#include <QMessageBox>
#include <QSlider>
#include <QSplitter>
#include <QWidgetAction>

namespace headroom::ui {

AnnotatePage::AnnotatePage(Document& document, ImageListModel& images, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_images(images),
      m_editor(document),
      m_canvas(new Canvas(m_editor)),
      m_tools(new ToolBox(document, m_editor, *m_canvas, this)),
      m_classes(new ClassPanel(document, true)),
      m_suggestions(new SuggestionPanel(document, images, m_editor, this)),
      m_title(shrinkable(headingLabel({}, 1))),
      m_detail(shrinkable(quietLabel()))
{
    setFocusProxy(m_canvas);
    m_canvas->setHint(tr("There is no image to annotate. Add some on the Dataset page, or clear "
                         "the filters there."));
    QLayout* navigation = makeNavigation();
    makeEditingActions();
    QWidget* work = widgetWith(column({navigation, m_tools, {m_canvas, 1}, makeViewControls()}));
    setLayout(column({sideBySide("annotateSplitter", work, makeSidePanel(), digitsWidth(38))}));
    m_canvas->setLayout(column({{}}));
    m_canvas->layout()->setSizeConstraint(QLayout::SetNoConstraint);
    m_canvas->layout()->setContentsMargins(8, 8, 8, 8);

    connect(&m_editor, &ImageEditor::changed, this, &AnnotatePage::refresh);
    connect(m_canvas, &Canvas::pictureShown, this, &AnnotatePage::refresh, Qt::QueuedConnection);
    connect(&images, &ImageListModel::modelReset, this, &AnnotatePage::refresh,
            Qt::QueuedConnection);
    connect(&images, &ImageListModel::filterChanged, this, [this] {
        const ImageFilter::Order order = m_images.filter().order;
        if (std::exchange(m_order, order) != order && order == ImageFilter::Order::MostUncertain &&
            m_images.rowCount() > 0)
            showImage(m_images.idAt(0));
    });
    connect(m_classes, &ClassPanel::chosen, this, [this](ClassId id) {
        m_editor.setClass(id);
        m_canvas->setFocus();
    });
    connect(&document, &Document::revisited, this, [this](ImageId id) {
        if (!m_editor.image() || m_editor.image()->id != id)
            showImage(id);
    });
}

AnnotatePage::~AnnotatePage()
{
    // Its widgets use the editor, which as a member would go before them.
    delete findChild<QSplitter*>();
}

void AnnotatePage::floatOverCanvas(QWidget* widget)
{
    static_cast<QBoxLayout*>(m_canvas->layout())->insertWidget(0, widget);
}

QLayout* AnnotatePage::makeNavigation()
{
    QAction* previous =
        action(this, tr("Previous image"), {tr("A"), Qt::Key_PageUp}, [this] { step(-1); });
    QAction* next =
        action(this, tr("Next image"), {tr("D"), Qt::Key_PageDown}, [this] { step(1); });
    QAction* unlabelled =
        action(this, tr("Next unlabelled"), {tr("N")}, [this] { showNextUnlabelled(); });
    m_reviewed = action(this, tr("Mark as reviewed, accepting the visible suggestions"),
                        {Qt::Key_Space}, [this] {
                            m_editor.toggleReviewed();
                            refresh();
                        });
    action(this, tr("The same, and go to the next unlabelled image"), {tr("Shift+Space")}, [this] {
        if (m_editor.image() && (!m_editor.image()->reviewed || m_editor.shownSuggestions() > 0))
            m_editor.toggleReviewed();
        if (m_editor.image() && m_editor.image()->reviewed)
            showNextUnlabelled();
    });
    m_reviewed->setIconText(tr("Reviewed"));
    m_empty = action(this, tr("Checked and empty"), {tr("E")}, [this] {
        markAsEmpty();
        refresh();
    });
    previous->setIconText(tr("‹ Previous"));
    next->setIconText(tr("Next ›"));
    m_reviewed->setCheckable(true);
    m_empty->setCheckable(true);

    QBoxLayout* titles = column({m_title, m_detail});
    titles->setSpacing(0);
    return row({{titles, 1},
                buttonFor(m_empty),
                buttonFor(m_reviewed),
                buttonFor(previous),
                buttonFor(next),
                buttonFor(unlabelled)});
}

void AnnotatePage::makeEditingActions()
{
    action(this, tr("Add a box in the middle"), {tr("B")}, [this] { addCentredBox(); });
    action(this, tr("Cancel the gesture, or clear the selection"), {Qt::Key_Escape}, [this] {
        m_canvas->cancel();
        m_canvas->setFocus();
    });
    action(this, tr("Copy the previous image's objects"), {tr("P")},
           [this] { copyFromPrevious(); });
    action(this, tr("Next image, bringing the objects along"), {tr("Shift+D")}, [this] {
        const int before = currentRow();
        step(1);
        if (currentRow() != before)
            copyFromPrevious();
    });
    action(this, tr("Interpolate a video's tracks up to this frame"), {tr("I")},
           [this] { m_editor.interpolate(); });
    for (int place = 0; place < 10; ++place)
        action(this, {}, {QString::number((place + 1) % 10)},
               [this, place] { m_classes->choose(place); });
}

QLayout* AnnotatePage::makeViewControls()
{
    const auto makeSlider = [](const QString& name) {
        auto* slider = new QSlider(Qt::Horizontal);
        slider->setAccessibleName(name);
        slider->setRange(-20, 20);
        slider->setFixedWidth(digitsWidth(14));
        slider->setFocusPolicy(Qt::TabFocus);
        return slider;
    };
    QSlider* brightness = makeSlider(tr("Brightness"));
    QSlider* contrast = makeSlider(tr("Contrast"));
    for (const QSlider* slider : {brightness, contrast})
        connect(slider, &QSlider::valueChanged, this, [=, this] {
            m_canvas->changeView([=](Viewport& view) {
                view.setTone(brightness->value() / 20.0, contrast->value() / 20.0);
            });
        });
    QAction* reset = action(this, tr("Reset"), {}, [=] {
        brightness->setValue(0);
        contrast->setValue(0);
    });

    const auto zoomBy = [this](double factor) {
        return [this, factor] {
            m_canvas->changeView(
                [&](Viewport& view) { view.zoomAt(m_canvas->rect().center(), factor); });
        };
    };
    action(this, tr("Zoom in"), {tr("+"), tr("=")}, zoomBy(1.5));
    action(this, tr("Zoom out"), {tr("-")}, zoomBy(1 / 1.5));
    QAction* fit = action(this, tr("Fit the window"), {tr("F"), tr("Ctrl+F")},
                          [this] { m_canvas->changeView(&Viewport::fit); });
    QAction* keys = action(this, tr("Keys"), {tr("?")}, [this] { showKeys(); });
    fit->setIconText(tr("Fit"));
    QLabel* zoom = quietLabel();
    zoom->setObjectName("zoom");
    zoom->setFixedWidth(digitsWidth(6));
    zoom->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    connect(m_canvas, &Canvas::viewChanged, zoom, [this, zoom] {
        zoom->setText(tr("%L1%").arg(qRound(100 * m_canvas->viewport().zoom())));
    });
    QLabel* hint = shrinkable(quietLabel(m_tools->hint()));
    connect(m_tools, &ToolBox::hintChanged, hint, [this, hint] { hint->setText(m_tools->hint()); });

    auto* tone = new QMenu(this);
    auto* sliders = new QWidgetAction(tone);
    sliders->setDefaultWidget(
        widgetWith(row({plainLabel(tr("Brightness")), brightness, plainLabel(tr("Contrast")),
                        contrast, buttonFor(reset)}),
                   8));
    tone->addAction(sliders);
    auto* opener = new QPushButton(tr("Brightness"));
    opener->setFocusPolicy(Qt::TabFocus);
    opener->setMenu(tone);
    return row({{hint, 1}, zoom, buttonFor(fit), opener, buttonFor(keys)});
}

QWidget* AnnotatePage::makeSidePanel()
{
    auto* objects = new ObjectList(m_editor);
    QMenu* menu = addObjectActions(this, m_editor);
    menu->insertAction(menu->actions().front(),
                       action(this, tr("Choose a class by name"), {tr("T"), tr("/")},
                              [this] { m_classes->beginSearch(); }));
    connect(m_canvas, &Canvas::menuWanted, menu,
            [menu](QPoint onScreen) { menu->popup(onScreen); });
    connect(objects, &QWidget::customContextMenuRequested, menu, [menu, objects](QPoint place) {
        menu->popup(objects->viewport()->mapToGlobal(place));
    });
    connect(objects, &ObjectList::placeChosen, this, [this](const Box& box) {
        if (!m_canvas->viewport().visible().encloses(box))
            m_canvas->changeView([&box](Viewport& view) { view.centreOn(box.centre()); });
    });
    return widgetWith(
        column({{m_classes, 1}, headingLabel(tr("Objects"), 1), {objects, 1}, m_suggestions}));
}

void AnnotatePage::showObject(ImageId id, const std::optional<Box>& place)
{
    m_editor.setImage(id);
    if (!place || !m_editor.image())
        return;
    // An import has clipped the object, or left it out, and it may have no area.
    const Box inside = intersection(*place, Box::covering(m_editor.image()->size));
    const std::vector<Annotation>& objects = m_editor.image()->annotations;
    const auto overlap = [&inside](const Annotation& object) {
        return intersectionOverUnion(object.shape.box, inside);
    };
    if (const auto best = std::ranges::max_element(objects, {}, overlap);
        best != objects.end() && overlap(*best) > 0.3)
        m_editor.select({best->id});
    m_canvas->highlight(
        {inside.x, inside.y, std::max(inside.width, 1.0), std::max(inside.height, 1.0)});
}

void AnnotatePage::showKeys()
{
    (new KeySheet(actions(), window()))->show();
}

int AnnotatePage::currentRow() const
{
    return m_editor.image() ? m_images.rowOf(m_editor.image()->id) : -1;
}

void AnnotatePage::step(int by)
{
    if (const int line = std::max(currentRow() + by, 0);
        line < m_images.rowCount() && line != currentRow())
        showImage(m_images.idAt(line));
}

void AnnotatePage::showNextUnlabelled()
{
    const auto needsWork = [](const Image& image) {
        return !image.labelled || image.isUnfinished();
    };
    const int first = currentRow() + 1;
    for (int ahead = 0; ahead < m_images.rowCount(); ++ahead) {
        if (const ImageId id = m_images.idAt((first + ahead) % m_images.rowCount());
            needsWork(m_document.dataset().imageWithId(id))) {
            showImage(id);
            return;
        }
    }
    m_detail->setText(tr("Every listed image is labelled."));
}

void AnnotatePage::copyFromPrevious()
{
    const Dataset& dataset = m_document.dataset();
    if (const Image* keyFrame =
            m_editor.image() ? previousKeyFrameOf(dataset, *m_editor.image()) : nullptr)
        m_editor.copyFrom(*keyFrame);
    else if (currentRow() > 0)
        m_editor.copyFrom(dataset.imageWithId(m_images.idAt(currentRow() - 1)));
}

void AnnotatePage::lookAhead(int line)
{
    std::vector<Path> files{m_editor.image()->file};
    std::vector<ImageId> unlabelled;
    for (int ahead = line + 1;
         ahead < std::min(m_images.rowCount(), line + 200) && unlabelled.size() < 2; ++ahead) {
        const Image* image = m_document.dataset().findImage(m_images.idAt(ahead));
        if (image && ahead == line + 1)
            files.push_back(image->file);
        if (image && !image->labelled)
            unlabelled.push_back(image->id);
    }
    m_tools->expect(files);
    m_suggestions->quickAssistant().expect(unlabelled);
}

void AnnotatePage::addCentredBox()
{
    const Viewport& view = m_canvas->viewport();
    const QPointF centre = m_canvas->rect().center();
    m_editor.addObject(tr("Draw a box"), Box::spanning(view.toImage(centre - QPointF(40, 40)),
                                                       view.toImage(centre + QPointF(40, 40))));
}

void AnnotatePage::markAsEmpty()
{
    const Image* image = m_editor.image();
    if (!image || image->annotations.empty()) {
        m_editor.markAsEmpty();
        return;
    }
    auto* question =
        new QMessageBox(QMessageBox::Question, tr("Checked and empty"),
                        tr("Delete this image's objects (%L1), and train on it as background?")
                            .arg(image->annotations.size()),
                        QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    // The button has no letter of its own, which a user who is still typing could hit.
    const QPushButton* deletion =
        question->addButton(tr("Delete the objects"), QMessageBox::DestructiveRole);
    question->setDefaultButton(QMessageBox::Cancel);
    connect(deletion, &QPushButton::clicked, this, [this, id = image->id] {
        if (m_editor.image() && m_editor.image()->id == id)
            m_editor.markAsEmpty();
    });
    question->open();
}

void AnnotatePage::refresh()
{
    if (!isVisible())
        return;
    const Image* image = m_editor.image();
    // Just after an edit, the list may still hold images that are gone.
    const auto imageAt = [this](int line) {
        return line >= 0 && line < m_images.rowCount()
                   ? m_document.dataset().findImage(m_images.idAt(line))
                   : nullptr;
    };
    if (!image && imageAt(0)) {
        showImage(imageAt(0)->id);
        return;
    }
    const int line = currentRow();
    m_reviewed->setChecked(image && image->reviewed);
    m_empty->setChecked(image && image->labelled && image->annotations.empty());
    m_title->setText(image ? pathToQString(image->file.filename()) : QString());
    m_detail->setText(image ? (line < 0 ? tr("Not in the filtered list")
                                        : tr("%L1 of %L2").arg(line + 1).arg(m_images.rowCount())) +
                                  " · " + ImageListModel::describe(*image)
                            : QString());

    if (!image || !m_canvas->hasPicture())
        return; // Its neighbours would be served before it.
    lookAhead(line);
    for (const Image* near : {imageAt(line - 1), imageAt(line + 1)}) {
        if (near)
            m_canvas->prefetch(*near);
    }
}

} // namespace headroom::ui

#include "moc_annotate_page.cpp"
