#include "fdo/judge/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* The probability of |T| < sqrt(DEGREES) tan(ANGLE), by the finite series for whole degrees. */
static double central_probability(double angle, size_t degrees)
{
    size_t odd = degrees % 2;
    double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;

    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double tn_student_t(double confidence, size_t degrees)
{
    double low = 0;
    double high = G_PI_2;

    while (high - low > 1e-9) {
        double middle = (low + high) / 2;

        *(central_probability(middle, degrees) < confidence ? &low : &high) = middle;
    }
    return sqrt((double)degrees) * tan(low);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

double tn_median(double *values, size_t count)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

TnEstimate tn_estimate(const double *log_ratios, size_t count, double confidence)
{
    if (count < 2)
        return (TnEstimate){count == 1 ? exp(log_ratios[0]) : 1, 0, INFINITY, count};

    g_autofree double *sorted = g_new(double, count);
    size_t cut = count / 5;
    size_t kept = count - 2 * cut;
    double mean = 0;
    double squares = 0;

    memcpy(sorted, log_ratios, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    for (size_t i = cut; i < count - cut; i++)
        mean += sorted[i] / (double)kept;

    /* The spread is that of the values with each tail pulled in to where it was cut. */
    double first = sorted[cut];
    double last = sorted[count - cut - 1];
    double centre = (mean * (double)kept + (first + last) * (double)cut) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(CLAMP(sorted[i], first, last) - centre, 2);

    double margin =
        tn_student_t(confidence, kept - 1) * sqrt(squares / (double)(kept * (kept - 1)));
    return (TnEstimate){exp(mean), exp(mean - margin), exp(mean + margin), count};
}

bool tn_estimate_is_precise(TnEstimate estimate)
{
    return estimate.speedup - estimate.low < MAX(0.01, (estimate.speedup - 1) / 3);
}

TnEstimate tn_estimate_chain(TnEstimate first, TnEstimate second)
{
    double speedup = first.speedup * second.speedup;
    double margin = exp(hypot(log(first.high / first.speedup), log(second.high / second.speedup)));

    return (TnEstimate){speedup, speedup / margin, speedup * margin,
                        MIN(first.rounds, second.rounds)};
}

TnEstimate tn_estimate_invert(TnEstimate estimate)
{
    return (TnEstimate){1 / estimate.speedup, 1 / estimate.high, 1 / estimate.low, estimate.rounds};
}
