#include "ui/dataset/filter_bar.h"

#include "ui/widgets/controls.h"

#include <QComboBox>
#include <QLineEdit>

namespace headroom::ui {
namespace {

using Range = std::pair<std::size_t, std::size_t>;
constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();
constexpr std::array<Range, 6> boxRanges{
    {{0, unbounded}, {0, 0}, {1, 1}, {2, 9}, {10, 99}, {100, unbounded}}};

} // namespace

FilterBar::FilterBar(Document& document, ImageListModel& images, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_images(images),
      m_name(new QLineEdit),
      // The entries are in the order of their enumerations.
      m_class(makeChoice("classFilter", tr("Class"), {})),
      m_split(makeChoice("splitFilter", tr("Split"),
                         {tr("All splits"), tr("train"), tr("val"), tr("test")})),
      m_state(makeChoice("stateFilter", tr("State"),
                         {tr("Any state"), tr("Not labelled yet"), tr("With suggestions"),
                          tr("Not reviewed"), tr("Reviewed"), tr("Checked and empty"),
                          tr("Unfinished")})),
      m_boxes(makeChoice("boxFilter", tr("Number of boxes"),
                         {tr("Any boxes"), tr("No box"), tr("1 box"), tr("2 to 9"), tr("10 to 99"),
                          tr("100 or more")})),
      m_order(makeChoice("order", tr("Order"),
                         {tr("As added"), tr("By name"), tr("Most boxes"), tr("Fewest boxes"),
                          tr("By class"), tr("By split"), tr("By state"), tr("Most uncertain")}))
{
    m_name->setObjectName("nameFilter");
    m_name->setPlaceholderText(tr("Find by name"));
    m_name->setAccessibleName(m_name->placeholderText());
    m_name->setClearButtonEnabled(true);
    setLayout(
        row({{m_name, 5}, {m_class, 4}, {m_split, 3}, {m_state, 4}, {m_boxes, 4}, {m_order, 4}}));
    connect(m_name, &QLineEdit::textEdited, this, &FilterBar::submit);
    connect(&images, &ImageListModel::filterChanged, this, &FilterBar::follow);
    action(this, tr("Find"), {QKeySequence::Find}, [this] {
        m_name->setFocus();
    })->setShortcutContext(Qt::WindowShortcut);
}

QComboBox* FilterBar::makeChoice(const char* name, const QString& spoken,
                                 const QStringList& entries)
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(spoken);
    box->setToolTip(spoken);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->addItems(entries);
    connect(box, &QComboBox::activated, this, &FilterBar::submit);
    return box;
}

void FilterBar::submit()
{
    const auto [least, most] = boxRanges.at(static_cast<std::size_t>(m_boxes->currentIndex()));
    m_images.setFilter(
        {m_name->text(),
         m_class->currentIndex() > 0 ? std::optional<ClassId>(m_class->currentData().toLongLong())
                                     : std::nullopt,
         m_split->currentIndex() > 0 ? std::optional(static_cast<Split>(m_split->currentIndex()))
                                     : std::nullopt,
         static_cast<ImageFilter::State>(m_state->currentIndex()), least, most,
         static_cast<ImageFilter::Order>(m_order->currentIndex())});
}

void FilterBar::follow()
{
    const ImageFilter& filter = m_images.filter();
    if (m_name->text() != filter.name)
        m_name->setText(filter.name);
    m_class->clear();
    m_class->addItem(tr("All classes"));
    for (const ObjectClass& one : m_document.dataset().classes)
        m_class->addItem(toQString(one.name), qint64{one.id});
    m_class->setCurrentIndex(filter.classId ? m_class->findData(qint64{*filter.classId}) : 0);
    m_split->setCurrentIndex(static_cast<int>(filter.split.value_or(Split::None)));
    m_state->setCurrentIndex(static_cast<int>(filter.state));
    m_boxes->setCurrentIndex(
        static_cast<int>(std::ranges::find(boxRanges, Range(filter.leastBoxes, filter.mostBoxes)) -
                         boxRanges.begin()));
    m_order->setCurrentIndex(static_cast<int>(filter.order));
}

} // namespace headroom::ui

#include "moc_filter_bar.cpp"
