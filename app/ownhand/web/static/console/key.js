// The admin key, kept for this tab only.

const ITEM = "ownhand-key";

export const heldKey = () => sessionStorage.getItem(ITEM);
export const holdKey = (key) => sessionStorage.setItem(ITEM, key);
export const dropKey = () => sessionStorage.removeItem(ITEM);
