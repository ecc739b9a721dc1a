from dataclasses import replace

import numpy as np
import pytest
import shapely

from synthgen.core.detections import Detections
from synthgen.survey.density import cut_into_plots, estimate_density
from synthgen.survey.individuals import Individual
from synthgen.survey.landmarks import LANDMARK
from synthgen.survey.mapping import map_photos
from synthgen.survey.positions import lay_out
from synthgen.survey.registration import register
from synthgen.survey.ties import TIES_PER_PAIR, Ties, neighbours
from tools.survey_simulation import Flight, counted

NO_LANDMARKS = np.zeros(0, LANDMARK)


def centre_errors_m(flight, layout):
    photos = np.arange(len(layout))
    points_m = np.array([camera.position_m[:2] + 12 for camera in flight.cameras])
    points_px = np.vstack([flight.project(photo, points_m[[photo]]) for photo in photos])
    errors_m = flight.map.to_metres(layout.map.to_degrees(layout.to_ground(photos, points_px))) - points_m
    return np.hypot(*(errors_m - np.median(errors_m, axis=0)).T)


def with_animals(flight, places_at):
    """`places_at(time_s)` gives every animal's place."""
    for photo, (camera, station) in enumerate(zip(flight.cameras, flight.stations, strict=True)):
        places_m = np.array(places_at(station.time_s), float)
        shown = flight.shown(camera, places_m)
        flight.animals[photo] = shown, places_m[shown]
    return flight


@pytest.mark.parametrize(("seed", "compass_bias_deg"), [(0, 3), (1, -25), (2, 10)])
def test_registration_removes_the_errors_of_gps_and_compass(seed, compass_bias_deg):
    flight = Flight(seed=seed, compass_bias_deg=compass_bias_deg)
    layout = flight.surveyed().layout
    assert layout.is_registered.all()
    assert (
        np.median(centre_errors_m(flight, layout))
        < 1
        < 2
        < np.median(centre_errors_m(flight, lay_out(flight.stations)))
    )


@pytest.mark.parametrize("stated_share", [0.25, 0.5, 3])
def test_ground_far_above_or_below_the_take_off_keeps_its_area_and_count(stated_share):
    flight = Flight(walking_share=0)
    area_m2 = shapely.union_all(flight.surveyed().footprints).area
    flight.stations = [replace(station, height_m=stated_share * station.height_m) for station in flight.stations]
    found = flight.surveyed()
    assert shapely.union_all(found.footprints).area == pytest.approx(area_m2, rel=0.03)
    assert len(counted(found)) == flight.individuals


def test_a_wrong_pair_of_photos_has_no_say():
    flight, rng = Flight(), np.random.default_rng(0)
    tagged = lay_out(flight.stations)
    pairs, points_m = neighbours(tagged), []
    for pair in pairs:
        spots_m = rng.normal(
            np.mean([flight.cameras[photo].position_m[:2] for photo in pair], axis=0), 7, (TIES_PER_PAIR, 2)
        )
        points_m.append(np.stack([tagged.to_ground(photo, flight.project(photo, spots_m)) for photo in pair], axis=1))
    right = register(tagged, Ties(pairs, np.array(points_m)))
    points_m[40][:, 1] += 15
    assert register(tagged, Ties(pairs, np.array(points_m))).centres_m == pytest.approx(right.centres_m, abs=0.1)


@pytest.mark.parametrize("overlap", [0.3, 0.7, 0.85])
def test_standing_animals_count_once(overlap):
    flight = Flight(overlap=overlap, walking_share=0, seed=3)
    assert len(counted(flight.surveyed())) == pytest.approx(flight.individuals, rel=0.025)


@pytest.mark.parametrize("velocity_m_s", [(1.1, 0), (-1.1, 0), (0.3, 1.2)])
def test_a_group_that_walks_between_strips_counts_once(velocity_m_s):
    group_m = np.array([(0, 0), (3, 1), (-2, 4), (5, -4), (1, 8), (-5, -3)])
    flight = with_animals(Flight(), lambda time_s: group_m + np.multiply(velocity_m_s, time_s - 45))
    assert len(counted(flight.surveyed())) == 6


def test_herds_that_stand_in_different_strips_stay_apart():
    flight = with_animals(Flight(strips=2, overlap=0.1), lambda _: [(-12, 90), (-15, 93), (12, 90), (15, 93)])
    assert len(counted(flight.surveyed())) == 4


def test_photos_that_cannot_be_matched_are_merged_by_their_tags():
    flight = with_animals(Flight(), lambda _: [(0, 0), (20, 5), (-15, 20), (-10, -25)])
    found = map_photos(flight.stations, [flight.boxes(photo) for photo in range(35)], lambda _: NO_LANDMARKS)
    assert (len(counted(found)), found.layout.is_registered.any()) == (4, False)


def test_a_lone_false_box_is_not_counted_unless_a_person_confirms_it_and_species_go_by_vote():
    flight = with_animals(Flight(), lambda _: [(-25, 25)])
    animals = [flight.boxes(photo).with_columns(species="yak" if photo == 9 else "cattle") for photo in range(35)]
    for score, species in [(0.9, ["cattle"]), (1.0, ["cattle", "fox"])]:
        stone = Detections.of([(200, 200, 11, 11)], species="fox", scores=score)
        with_stone = [*animals[:17], Detections.concatenate([animals[17], stone]), *animals[18:]]
        found = map_photos(flight.stations, with_stone, lambda _: NO_LANDMARKS)
        assert [animal.species for animal in counted(found)] == species


@pytest.mark.parametrize("photos", [1, 2, 6])
def test_a_hover_with_no_animal_is_an_empty_map(photos):
    stations = [replace(Flight().stations[0], time_s=0)] * photos
    assert map_photos(stations, [Detections.of()] * photos, lambda _: NO_LANDMARKS).individuals == []


def individuals_at(places_m, seen, looks):
    return [
        Individual("cattle", 0.9, np.arange(count), 0, place_m, looks, True)
        for place_m, count in zip(places_m, seen, strict=True)
        if count
    ]


def test_the_interval_holds_the_density_of_herds_that_are_often_missed():
    rng, plots, held, estimates = np.random.default_rng(0), cut_into_plots(shapely.box(0, 0, 2000, 500)), [], []
    for _ in range(200):
        herds_m = rng.uniform(0, (2000, 500), (rng.poisson(25), 2))
        places_m = herds_m.repeat(8, axis=0) + rng.normal(0, 5, (8 * len(herds_m), 2))
        density = estimate_density(individuals_at(places_m, rng.binomial(2, 0.5, len(places_m)), 2), plots)
        held.append(density.density_interval_per_km2[0] < 200 < density.density_interval_per_km2[1])
        estimates.append(density.density_per_km2)
    assert np.mean(held) >= 0.9
    assert np.mean(estimates) == pytest.approx(200, rel=0.07)  # a quarter are never seen


def test_no_animal_still_has_an_upper_limit():
    density = estimate_density([], cut_into_plots(shapely.box(0, 0, 1000, 500)))
    assert (density.density_per_km2, density.density_interval_per_km2) == (0, (0, pytest.approx(7.378)))
