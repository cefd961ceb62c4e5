// The first battle: a few strong abilities against recruits who come to meet the player, so that it is soon won.
import { guidedMatch } from "../store.js";
import { playBot } from "./setup.js";

const unit = (role, weights, rank, ...ids) => ({
  ...{ race: "human", role, gender: "female", weights },
  abilities: ids.map((id) => ({ id, rank })),
});
const VETERANS = [
  unit("malefic", { intellect: 1 }, 5, "fireball", "burning_ambition", "thunderstruck", "family_tree"),
  unit("redeemer", { dexterity: 1 }, 5, "shot_down_in_flames", "electric_eye", "my_last_words", "thunderstruck"),
  unit(
    "slayer",
    { strength: 1, dexterity: 2 },
    5,
    "die_by_the_sword",
    "follow_the_tears",
    "reign_in_blood",
    "thunderstruck",
  ),
];
const RECRUITS = [
  unit("slayer", { intellect: 1 }, 1, "die_by_the_sword"),
  unit("sentinel", { dexterity: 1 }, 1, "the_punishment_due"),
  unit("malefic", { dexterity: 1 }, 1, "family_tree"),
];

export async function playGuided() {
  const match = await playBot({ agent: "greedy", team: { units: VETERANS }, bot_team: { units: RECRUITS } }).catch(
    (error) => {
      if (error.code !== "bad_team") throw error;
      return playBot({ agent: "random" }); // Modded rules may lack these abilities.
    },
  );
  guidedMatch.set(match);
}
