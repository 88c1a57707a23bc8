#include "ui/widgets/chart.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/system/files.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QBuffer>
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QToolButton>
#include <QToolTip>

#include <qcustomplot.h>

namespace headroom::ui {
namespace {

QPen penOf(const Series& series)
{
    if (series.style == Series::Style::Dashed || series.style == Series::Style::Dotted)
        return {series.colour, 0,
                series.style == Series::Style::Dashed ? Qt::DashLine : Qt::DotLine};
    return {series.colour, 0}; // A wider pen draws many times more slowly.
}

QString keyOf(const Series& series)
{
    const char* stroke = series.style == Series::Style::Dashed   ? "╍"
                         : series.style == Series::Style::Dotted ? "⋯"
                                                                 : "━";
    return QString("<span style='color:%1'>%2</span>&nbsp;%3")
        .arg(series.colour.name(), stroke, series.name.toHtmlEscaped().replace(' ', "&nbsp;"));
}

} // namespace

Chart::Chart(const QString& title, QString xName, const QString& yName, QWidget* parent)
    : QWidget(parent),
      m_plot(new QCustomPlot),
      m_title(headingLabel({}, 1)),
      m_legend(new QLabel),
      m_xName(std::move(xName))
{
    setTitle(title);
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setWordWrap(true);
    m_legend->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    setLayout(column({row({m_title, {m_legend, 1}, makeMenuButton()}), {m_plot, 1}}));
    layout()->setSpacing(2);
    m_plot->xAxis->setLabel(m_xName);
    m_plot->yAxis->setLabel(yName);
    arrangePlot();
    applyPalette();

    m_redrawTimer.setSingleShot(true);
    m_redrawTimer.setInterval(100);
    connect(&m_redrawTimer, &QTimer::timeout, this, &Chart::redraw);
    connect(m_plot, &QCustomPlot::beforeReplot, this, &Chart::drawSeries);
    connect(m_plot, &QCustomPlot::mouseDoubleClick, this, &Chart::showAll);
    connect(m_plot, &QCustomPlot::mouseMove, this,
            [this](const QMouseEvent* event) { showValuesAt(event->pos()); });
    reset(100);
}

QWidget* Chart::makeMenuButton()
{
    auto* menu = new QMenu(this);
    const auto addSwitch = [&](const QString& text, bool on) {
        QAction* toggle = menu->addAction(text, this, &Chart::redraw);
        toggle->setCheckable(true);
        toggle->setChecked(on);
        return toggle;
    };
    const auto zoom = [this](double factor) {
        m_plot->xAxis->scaleRange(factor);
        redraw();
    };
    m_smooth = addSwitch(tr("&Smooth"), true);
    m_logarithmic = addSwitch(tr("&Logarithmic scale"), false);
    menu->addAction(tr("Zoom &in"), this, std::bind_front(zoom, 0.5));
    menu->addAction(tr("Show &all"), this, &Chart::showAll);
    menu->addAction(tr("&Export as PNG or CSV…"), this, &Chart::save);

    auto* opener = new QToolButton;
    opener->setText(tr("Options"));
    opener->setAutoRaise(true);
    opener->setMenu(menu);
    opener->setPopupMode(QToolButton::InstantPopup);
    return opener;
}

void Chart::arrangePlot()
{
    m_plot->setMinimumSize(200, 90);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_plot->axisRect()->setRangeDrag(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoom(Qt::Horizontal);
    m_plot->axisRect()->setMinimumMargins({15, 10, 20, 0});
    m_plot->setNoAntialiasingOnDrag(true);
}

void Chart::setTitle(const QString& title)
{
    m_title->setText(title);
    setAccessibleName(title);
}

void Chart::reset(double xEnd)
{
    m_plot->clearGraphs();
    m_series.clear();
    m_marks.clear();
    m_legend->clear();
    m_xEnd = xEnd;
    m_plot->xAxis->setRange(0, xEnd);
    scheduleRedraw();
}

void Chart::append(const QString& series, double x, double y, Series::Style style,
                   const QColor& colour)
{
    auto found = std::ranges::find(m_series, series, &Series::name);
    if (found == m_series.end()) {
        found = m_series.emplace(
            found, series,
            colour.isValid() ? colour : colourOfSeries(static_cast<int>(m_series.size())), style);
        QCPGraph* graph = m_plot->addGraph();
        graph->setPen(penOf(*found));
        graph->setAdaptiveSampling(false);
        if (style == Series::Style::WithDots)
            graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
        if (m_series.size() <= 8)
            m_legend->setText(m_legend->text() + " &nbsp;" + keyOf(*found));
    }
    found->append(x, y);
    scheduleRedraw();
}

void Chart::addMark(double x, const QString& text)
{
    m_marks.emplace_back(x, text);
    scheduleRedraw();
}

qsizetype Chart::valueCount(const QString& series) const
{
    const auto found = std::ranges::find(m_series, series, &Series::name);
    return found == m_series.end() ? 0 : found->size();
}

void Chart::scheduleRedraw()
{
    if (!m_redrawTimer.isActive() && isVisible())
        m_redrawTimer.start();
}

void Chart::redraw()
{
    drawMarks();
    m_plot->replot();
}

void Chart::drawSeries()
{
    const QCPRange range = m_plot->xAxis->range();
    double lowest = std::numeric_limits<double>::max();
    double highest = 0;
    for (int index = 0; const Series& series : m_series) {
        const auto [x, y] =
            series.thinned(range.lower, range.upper, m_plot->width() / 2, m_smooth->isChecked());
        m_plot->graph(index++)->setData(x, y, true);
        for (const double value : y) {
            highest = std::max(highest, value);
            lowest = value > 0 ? std::min(lowest, value) : lowest;
        }
    }
    const bool logarithmic = m_logarithmic->isChecked() && highest > 0;
    m_plot->yAxis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    m_plot->yAxis->setRange(logarithmic ? 0.9 * lowest : 0, highest > 0 ? 1.08 * highest : 1);
    m_plot->yAxis->ticker()->setTickCount(std::clamp(m_plot->height() / 45, 2, 6));
}

void Chart::drawMarks()
{
    m_plot->clearItems();
    for (const auto& [x, text] : std::as_const(m_marks)) {
        auto* line = new QCPItemStraightLine(m_plot);
        line->point1->setCoords(x, 1);
        line->point2->setCoords(x, 2);
        line->setPen(QPen(errorColour(), 0, Qt::DashLine));
    }
}

void Chart::showAll()
{
    m_plot->xAxis->setRange(0, m_xEnd);
    redraw();
}

void Chart::showValuesAt(QPoint position)
{
    const double x = m_plot->xAxis->pixelToCoord(position.x());
    QStringList lines;
    for (const Series& series : m_series) {
        const QPointF point = series.at(series.indexNear(x), m_smooth->isChecked());
        lines << tr("%1: %L2 at %3 %L4")
                     .arg(keyOf(series))
                     .arg(point.y(), 0, 'g', 4)
                     .arg(m_xName)
                     .arg(point.x(), 0, 'g', point.x() > 1 ? 9 : 2);
    }
    for (const auto& [where, text] : std::as_const(m_marks)) {
        if (std::abs(m_plot->xAxis->coordToPixel(where) - position.x()) < 6)
            lines << text.toHtmlEscaped();
    }
    QToolTip::showText(
        m_plot->mapToGlobal(position),
        lines.isEmpty() ? QString() : "<p style='white-space:pre'>" + lines.join("<br>"), m_plot);
}

QString Chart::toCsv() const
{
    QString text = QString("series,%1,value\n").arg(m_xName);
    for (const Series& series : m_series) {
        const QString name = QString(series.name).replace('"', "\"\"");
        for (qsizetype index = 0; index < series.size(); ++index)
            text += QString("\"%1\",%2,%3\n")
                        .arg(name, QString::number(series.at(index).x(), 'g', 12),
                             QString::number(series.at(index).y(), 'g', 9));
    }
    return text;
}

void Chart::save()
{
    QString filter;
    QString name =
        QFileDialog::getSaveFileName(this, tr("Export the chart"), m_title->text() + ".png",
                                     tr("Picture (*.png);;Values (*.csv)"), &filter);
    if (name.isEmpty())
        return;
    QBuffer content;
    if (name.endsWith(".csv", Qt::CaseInsensitive))
        content.setData(toCsv().toUtf8());
    else
        grab().save(&content, "PNG");
    try {
        writeFile(toPath(name), std::string_view(content.data()));
    } catch (const Error& error) {
        QMessageBox::warning(this, tr("Export the chart"), engineText(error));
    }
}

void Chart::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        applyPalette();
    QWidget::changeEvent(event);
}

void Chart::showEvent(QShowEvent* /*event*/)
{
    scheduleRedraw();
}

void Chart::applyPalette()
{
    const QColor text = palette().color(QPalette::Text);
    const auto faded = [&text](int alpha) {
        return QColor(text.red(), text.green(), text.blue(), alpha);
    };
    m_plot->setBackground(palette().base());
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setBasePen(faded(90));
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelColor(faded(190));
        axis->setLabelColor(faded(190));
        axis->setLabelPadding(1);
        axis->setPadding(2);
        axis->grid()->setPen(faded(22));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    scheduleRedraw();
}

} // namespace headroom::ui

#include "moc_chart.cpp"
